compare_shader = spirv_words.process('compare.comp')

tune_library = static_library(
  'tune_search',
  'bench.cpp',
  'candidates.cpp',
  'search.cpp',
  compare_shader,
  dependencies: [test_device_dep, reference_dep, fmt_dep, threads_dep],
)

executable(
  'tune',
  'main.cpp',
  link_with: tune_library,
  dependencies: [test_device_dep, reference_dep, cli11_dep, fmt_dep, threads_dep],
  # Optimising CLI11 takes a minute.
  override_options: ['optimization=0'],
)

executable(
  'tune_transformer',
  'bench.cpp',
  'transformer.cpp',
  compare_halves,
  compare_shader,
  dependencies: [test_device_dep, reference_dep, cli11_dep, fmt_dep, threads_dep],
)

executable(
  'tune_layers',
  'layers.cpp',
  link_with: tune_library,
  override_options: ['optimization=0'],
  dependencies: [test_device_dep, reference_dep, cli11_dep, fmt_dep, threads_dep],
)
