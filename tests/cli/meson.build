cli_tests = executable(
  'cli_tests',
  'bench_test.cpp',
  'client_test.cpp',
  'demo_test.cpp',
  'program.cpp',
  'sequence_test.cpp',
  'upscale_test.cpp',
  cpp_args: [
    '-DD4R_PROGRAM="@0@"'.format(d4r_cli.full_path()),
    '-DD4R_LIBRARY="@0@"'.format(ngx_library.full_path()),
    '-DD4R_LIBDIR_FROM_BINDIR="@0@"'.format(libdir_from_bindir),
  ],
  dependencies: [catch2_dep, client_dep, json_dep, stb_dep],
)
test('cli', cli_tests, depends: [d4r_cli, ngx_library], suite: 'catch2', timeout: 600)
