abi_environment = {'XDG_STATE_HOME': meson.current_build_dir() / 'state', 'D4R_LOG': 'info'}

abi_tests = executable(
  'abi_tests',
  'lifetime_test.cpp',
  'log_test.cpp',
  'parameters_test.cpp',
  'picture_test.cpp',
  'queries_test.cpp',
  dependencies: game_support_dep,
  override_options: ['optimization=0'],
)
test('abi', abi_tests, depends: ngx_library, env: abi_environment, suite: 'catch2', timeout: 900)

if get_option('ngx_probe') != ''
  probe = executable('ngx_probe', get_option('ngx_probe'), dependencies: dl_dep, c_args: '-w', link_args: '-lm')
  test('ngx_probe', probe, args: ngx_library, env: abi_environment, timeout: 600)
  test('ngx_probe_features', probe, args: ['--features', ngx_library], env: abi_environment, timeout: 600)
endif
