reference_library = static_library('reference', 'transformer.cpp', 'unet.cpp', dependencies: engine_dep)
reference_dep = declare_dependency(link_with: reference_library, dependencies: engine_dep)
