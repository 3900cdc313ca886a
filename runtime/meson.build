# The readers of settings and of the status file alone, which `d4r doctor` uses too.
settings_reader_dep = declare_dependency(
  link_with: static_library(
    'settings_reader',
    'settings/file.cpp',
    'settings/hotkeys.cpp',
    'settings/keys.cpp',
    'status.cpp',
    include_directories: root_include,
    dependencies: inih_dep,
  ),
  include_directories: root_include,
  dependencies: inih_dep,
)
default_settings = files('settings/d4r.ini')
install_data(default_settings, install_dir: get_option(is_windows ? 'bindir' : 'libdir'))

# The capture format alone, without a GPU: for the recorder, `d4r replay` and the fuzzer.
capture_file_sources = files(
  'capture/compression.cpp',
  'capture/description.cpp',
  'capture/excerpt.cpp',
  'capture/format1.cpp',
  'capture/reader.cpp',
  'capture/texel_layout.cpp',
  'capture/values.cpp',
)
capture_file_dep = declare_dependency(
  link_with: static_library('capture_file', capture_file_sources, include_directories: root_include, dependencies: zstd_dep),
  include_directories: root_include,
  dependencies: zstd_dep,
)

runtime_dependencies = [capture_file_dep, interop_dep, settings_reader_dep]
runtime_dep = declare_dependency(
  link_with: static_library(
    'd4r_runtime',
    'capture/frame_copy.cpp',
    'capture/readback.cpp',
    'capture/recorder.cpp',
    'capture/session.cpp',
    'capture/writer.cpp',
    'context.cpp',
    'guard.cpp',
    'live_feature.cpp',
    'live_upscaler.cpp',
    'location.cpp',
    'log.cpp',
    'plan.cpp',
    'runtime.cpp',
    'settings/settings.cpp',
    'speed.cpp',
    dependencies: [runtime_dependencies, spdlog_dep],
  ),
  dependencies: [runtime_dependencies, threads_dep],
)

# What every library that a host loads is built with. None is ever unloaded: see pin.cpp.
front_library = {'include_directories': root_include, 'install': true}
if is_windows
  front_library += {'name_prefix': '', 'install_dir': get_option('bindir'), 'sources': files('pin.cpp')}
endif
# A version script follows, and picks the exports.
front_link_args = is_windows ? ['-Wl,--export-all-symbols'] : ['-Wl,-z,nodelete']
