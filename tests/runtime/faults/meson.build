if is_windows
  subdir_done()
endif

fault_tests = executable(
  'fault_tests',
  '../../ngx_shim/game.cpp',
  '../../ngx_shim/host.cpp',
  'background_test.cpp',
  'driver.cpp',
  'failures_test.cpp',
  'pipeline_cache_test.cpp',
  'player_settings.cpp',
  'threads_test.cpp',
  spirv_words.process('hollow.comp'),
  dependencies: [ngx_abi_dep, test_support_dep, dl_dep, threads_dep],
  override_options: ['optimization=0'],
)
test(
  'faults',
  fault_tests,
  depends: ngx_library,
  env: {
    'D4R_NGX_LIBRARY': ngx_library.full_path(),
    'D4R_PIPELINE_CACHE': meson.current_build_dir() / 'pipelines',
    'XDG_STATE_HOME': meson.current_build_dir() / 'state',
  },
  suite: 'catch2',
  timeout: 900,
)
