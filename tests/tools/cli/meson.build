cli_test_support_dependencies = [catch2_dep, client_dep]
cli_test_support_dep = declare_dependency(
  link_with: static_library(
    'cli_test_support',
    'program.cpp',
    'stored_scene.cpp',
    cpp_args: '-DD4R_PROGRAM="@0@"'.format(d4r_cli.full_path()),
    dependencies: [cli_test_support_dependencies, json_dep],
    override_options: ['optimization=0'],
  ),
  include_directories: include_directories('.'),
  dependencies: cli_test_support_dependencies,
)

cli_tests = executable(
  'cli_tests',
  'bench_test.cpp',
  'client_test.cpp',
  'demo_test.cpp',
  'sequence_test.cpp',
  'upscale_test.cpp',
  cpp_args: [
    '-DD4R_PROGRAM="@0@"'.format(d4r_cli.full_path()),
    '-DD4R_LIBRARY="@0@"'.format(ngx_library.full_path()),
    '-DD4R_LIBDIR_FROM_BINDIR="@0@"'.format(libdir_from_bindir),
  ],
  dependencies: [cli_test_support_dep, json_dep, stb_dep],
  override_options: ['optimization=0'],
)
test('cli', cli_tests, depends: [d4r_cli, front_libraries], suite: 'catch2', timeout: 600)

wine_tests = executable(
  'wine_tests',
  'wine_test.cpp',
  cpp_args: [
    '-DD4R_WINE="@0@"'.format(meson.project_source_root() / 'scripts/wine'),
    '-DD4R_LAYER_DIR="@0@"'.format(layer_build_dir),
  ],
  dependencies: cli_test_support_dep,
  override_options: ['optimization=0'],
)
test('wine', wine_tests, depends: [d4r_cli, ngx_library, layer_library], suite: 'catch2', timeout: 900)
