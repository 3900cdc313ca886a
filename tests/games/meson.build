# One program for every API. A test's tags name its row of docs/compatibility.md and the APIs that it runs on.
games_tests = executable(
  'games_tests',
  'features_test.cpp',
  'formats_test.cpp',
  'regions_test.cpp',
  'values_test.cpp',
  is_windows ? [] : 'devices_test.cpp',
  dependencies: game_support_dep,
  override_options: [is_windows ? 'optimization=1' : 'optimization=0'],
)

if is_windows
  foreach name, run : {
    'games-d3d11': ['d3d11', double_folder],
    'games-d3d12': ['d3d12', double_folder],
    'games-vkd3d-proton': ['d3d12', 'real'],
  }
    test(
      name,
      run_with_d3d12,
      args: [run[1], ngx_folder, games_tests, '[@0@]'.format(run[0])],
      env: {'GAMES_API': run[0]},
      kwargs: d3d12_test,
    )
  endforeach
else
  test('games', games_tests, args: '[vulkan]', depends: ngx_library, suite: 'catch2', timeout: 900)
  test('compatibility', python, args: files('check_table.py'))
endif
