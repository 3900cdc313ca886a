# These play the test game, with a d4r.ini beside a copy of the library.
settings_tests = executable(
  'settings_tests',
  'file_test.cpp',
  'ini.cpp',
  'live_test.cpp',
  'overlay_test.cpp',
  is_windows ? '../../../engine/overlay/font.cpp' : 'threads_test.cpp',
  cpp_args: '-DD4R_DEFAULT_SETTINGS="@0@"'.format(meson.project_source_root() / 'runtime/settings/d4r.ini'),
  dependencies: [game_support_dep, settings_reader_dep, is_windows ? [] : engine_dep],
  override_options: ['optimization=0'],
)

if is_windows
  test(
    'settings-d3d11',
    run_with_d3d12,
    args: [double_folder, build_folder, settings_tests, '[wine]'],
    env: {'GAMES_API': 'd3d11'},
    kwargs: d3d12_test,
  )
else
  test('settings', settings_tests, depends: ngx_library, suite: 'catch2', timeout: 900)
endif
