emulated_fragments = custom_target(
  input: transformer_block,
  output: 'emulated_block.inc',
  depfile: 'emulated_block.d',
  command: [
    glslc,
    ['-O', '-mfmt=num', '--target-env=vulkan1.2', '-MD', '-MF', '@DEPFILE@', '-DHALVES', '-DMATRICES', '-DFRAGMENTS'],
    ['-I' + meson.current_source_dir() / 'emulation', '-I' + meson.project_source_root() / 'shaders'],
    ['@INPUT@', '-o', '@OUTPUT@'],
  ],
)

test(
  'transformer',
  executable(
    'transformer_tests',
    'blocks_test.cpp',
    'preset_test.cpp',
    emulated_fragments,
    dependencies: [test_support_dep, reference_dep],
    override_options: ['optimization=1'],
  ),
  suite: 'catch2',
  timeout: 600,
)
