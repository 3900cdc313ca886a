tune_library = static_library(
  'tune_search',
  'bench.cpp',
  'search.cpp',
  'table.cpp',
  'transformer.cpp',
  'unet.cpp',
  spirv_words.process('compare.comp'),
  dependencies: [test_device_dep, reference_dep, fmt_dep, threads_dep],
  override_options: ['optimization=1'],
)

executable(
  'tune',
  'main.cpp',
  cpp_args: table_model_arg,
  link_with: tune_library,
  dependencies: [test_device_dep, reference_dep, cli11_dep, fmt_dep, threads_dep],
  # Optimising CLI11 takes a minute.
  override_options: ['optimization=0'],
)
