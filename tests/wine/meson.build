wine_tests = executable(
  'wine_tests',
  'match_test.cpp',
  cpp_args: [
    '-DD4R_WINE="@0@"'.format(meson.project_source_root() / 'scripts/wine'),
    '-DD4R_LAYER_DIR="@0@"'.format(layer_build_dir),
  ],
  dependencies: cli_test_support_dep,
  override_options: ['optimization=0'],
)
test('wine', wine_tests, depends: [d4r_cli, ngx_library, layer_library], suite: 'catch2', timeout: 900)
