trunk_reference_library = static_library('trunk_reference', 'reference.cpp', dependencies: engine_dep)
trunk_reference_dep = declare_dependency(link_with: trunk_reference_library, dependencies: engine_dep)

test(
  'trunk',
  executable('trunk_tests', 'unet_test.cpp', dependencies: [test_support_dep, trunk_reference_dep]),
  suite: 'catch2',
  timeout: 600,
)
