test_support_library = static_library('test_support', 'gpu.cpp', dependencies: [test_device_dep, catch2_dep])
test_support_dep = declare_dependency(link_with: test_support_library, dependencies: [test_device_dep, catch2_dep])

test('support', executable('support_tests', 'validation_test.cpp', dependencies: test_support_dep), suite: 'catch2')
