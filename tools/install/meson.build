# The commands for players. They work on the Linux side, for Windows games too.
datadir_from_bindir = import('fs').relative_to(
  get_option('prefix') / get_option('datadir'),
  get_option('prefix') / get_option('bindir'),
)
payload_args = [
  '-DD4R_LIBDIR_FROM_BINDIR="@0@"'.format(libdir_from_bindir),
  '-DD4R_DATADIR_FROM_BINDIR="@0@"'.format(datadir_from_bindir),
]
install_dep = declare_dependency(
  link_with: static_library(
    'installer',
    'config.cpp',
    'disk.cpp',
    'doctor.cpp',
    'games.cpp',
    'install.cpp',
    'last_run.cpp',
    'launch.cpp',
    'launchers/heroic.cpp',
    'launchers/launchers.cpp',
    'launchers/lutris.cpp',
    'launchers/steam.cpp',
    'launchers/vdf.cpp',
    'payload.cpp',
    'record.cpp',
    'report.cpp',
    'root.cpp',
    'route.cpp',
    'run.cpp',
    'settings_file.cpp',
    'setup.cpp',
    'signs.cpp',
    'slot.cpp',
    'survey.cpp',
    'user_layer.cpp',
    cpp_args: payload_args,
    include_directories: root_include,
    dependencies: [capture_file_dep, client_dep, json_dep, settings_reader_dep, sqlite_dep, threads_dep, yaml_dep, zlib_dep],
  ),
)
