transformer_reference_library = static_library('transformer_reference', 'reference.cpp', dependencies: engine_dep)
transformer_reference_dep = declare_dependency(link_with: transformer_reference_library, dependencies: trunk_reference_dep)

test(
  'transformer',
  executable(
    'transformer_tests',
    'blocks_test.cpp',
    'preset_test.cpp',
    dependencies: [test_support_dep, transformer_reference_dep],
    override_options: ['optimization=1'],
  ),
  suite: 'catch2',
  timeout: 600,
)
