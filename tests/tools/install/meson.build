killer = shared_module('killer', 'killer.cpp', dependencies: dl_dep)

install_tests = executable(
  'install_tests',
  '../cli/program.cpp',
  'config_test.cpp',
  'doctor_test.cpp',
  'folders_test.cpp',
  'install_test.cpp',
  'interruption_test.cpp',
  'launchers_test.cpp',
  'player.cpp',
  'release_test.cpp',
  'routes_test.cpp',
  'settings_test.cpp',
  cpp_args: payload_args + [
    released_arg,
    '-DD4R_PROGRAM="@0@"'.format(d4r_cli.full_path()),
    '-DD4R_LIBRARY="@0@"'.format(ngx_library.full_path()),
    '-DD4R_LAYER_DIR="@0@"'.format(layer_build_dir),
    '-DD4R_SETTINGS="@0@"'.format(meson.project_source_root() / 'runtime/settings/d4r.ini'),
    '-DD4R_KILLER="@0@"'.format(killer.full_path()),
  ],
  include_directories: root_include,
  dependencies: [catch2_dep, client_dep, install_dep, json_dep, settings_reader_dep, sqlite_dep],
)
test('install', install_tests, depends: [d4r_cli, ngx_library, layer_library, killer], suite: 'catch2', timeout: 600)
test('archive', find_program('archive_test.sh'), timeout: 600)
