test_device_library = static_library('test_device', 'test_device.cpp', dependencies: [client_dep, engine_dep])
test_device_dep = declare_dependency(link_with: test_device_library, dependencies: [client_dep, engine_dep])
