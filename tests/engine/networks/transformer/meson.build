transformer_reference_library = static_library('transformer_reference', 'reference.cpp', dependencies: engine_dep)
compare_halves = custom_target(
  input: 'compare_halves.comp',
  output: 'compare_halves.inc',
  command: [glslc, '-O', '-mfmt=num', '@INPUT@', '-o', '@OUTPUT@'],
)
transformer_reference_dep = declare_dependency(
  sources: compare_halves,
  link_with: transformer_reference_library,
  dependencies: trunk_reference_dep,
)

emulated_fragments = []
foreach name, source : transformer_sources
  emulated_fragments += custom_target(
    input: source,
    output: 'emulated_' + name + '.inc',
    depfile: 'emulated_' + name + '.d',
    command: [
      glslc,
      ['-O', '-mfmt=num', '--target-env=vulkan1.2', '-MD', '-MF', '@DEPFILE@', '-DBACKEND_COOPMAT', '-DFRAGMENTS'],
      ['-I' + meson.current_source_dir() / 'emulation', '-I' + meson.project_source_root() / 'shaders'],
      ['@INPUT@', '-o', '@OUTPUT@'],
    ],
  )
endforeach

test(
  'transformer',
  executable(
    'transformer_tests',
    'blocks_test.cpp',
    'preset_test.cpp',
    emulated_fragments,
    dependencies: [test_support_dep, transformer_reference_dep],
    override_options: ['optimization=1'],
  ),
  suite: 'catch2',
  timeout: 600,
)
