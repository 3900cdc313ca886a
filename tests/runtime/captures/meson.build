if is_windows
  subdir_done()
endif

capture_tests = executable(
  'capture_tests',
  'fronts_test.cpp',
  'limits_test.cpp',
  'reader_test.cpp',
  'record_test.cpp',
  'stored_test.cpp',
  'studio.cpp',
  cpp_args: [
    released_arg,
    '-DD4R_CAPTURES="@0@"'.format(meson.current_source_dir()),
    '-DD4R_LIBRARY="@0@"'.format(ngx_library.full_path()),
    '-DD4R_MODELS="@0@"'.format(meson.project_source_root() / 'engine/models'),
    '-DD4R_PROGRAM="@0@"'.format(d4r_cli.full_path()),
  ],
  dependencies: [capture_file_dep, cli_test_support_dep, game_support_dep, json_dep],
  export_dynamic: true,  # its statvfs() stands in for the library
  override_options: ['optimization=0'],
)
test('captures', capture_tests, depends: [d4r_cli, front_libraries], suite: 'catch2', timeout: 900)
