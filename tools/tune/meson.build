compare_shader = custom_target(
  input: 'compare.comp',
  output: 'compare.inc',
  command: [glslc, '-O', '-mfmt=num', '@INPUT@', '-o', '@OUTPUT@'],
)

executable(
  'tune',
  'bench.cpp',
  'candidates.cpp',
  'main.cpp',
  'search.cpp',
  compare_shader,
  dependencies: [test_device_dep, trunk_reference_dep, cli11_dep, fmt_dep, threads_dep],
)

executable(
  'tune_transformer',
  'bench.cpp',
  'transformer.cpp',
  compare_shader,
  dependencies: [test_device_dep, transformer_reference_dep, cli11_dep, fmt_dep, threads_dep],
)
