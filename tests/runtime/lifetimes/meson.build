if is_windows
  subdir_done()
endif

lifetime_tests = executable(
  'lifetime_tests',
  'commands_test.cpp',
  'devices_test.cpp',
  dependencies: game_support_dep,
  override_options: ['optimization=0'],
)
lifetime_test = {'depends': [ngx_library, layer_library], 'suite': 'catch2', 'timeout': 900}
test('lifetimes', lifetime_tests, kwargs: lifetime_test)
test('dead-device', lifetime_tests, args: '[dead]', kwargs: lifetime_test)
test(
  'dead-device-layer',
  lifetime_tests,
  args: '[dead],[repeat]',
  env: {'D4R_LAYER': '1', 'VK_ADD_IMPLICIT_LAYER_PATH': layer_build_dir},
  kwargs: lifetime_test,
)
