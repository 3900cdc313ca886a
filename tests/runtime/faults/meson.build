if is_windows
  subdir_done()
endif

fault_tests = executable(
  'fault_tests',
  'background_test.cpp',
  'driver.cpp',
  'failures_test.cpp',
  'pipeline_cache_test.cpp',
  'player_settings.cpp',
  'speed_test.cpp',
  'threads_test.cpp',
  spirv_words.process('hollow.comp'),
  dependencies: [engine_dep, game_support_dep],
  override_options: ['optimization=0'],
)
test(
  'faults',
  fault_tests,
  depends: ngx_library,
  env: {
    'D4R_PIPELINE_CACHE': meson.current_build_dir() / 'pipelines',
    'XDG_STATE_HOME': meson.current_build_dir() / 'state',
  },
  suite: 'catch2',
  timeout: 900,
)
