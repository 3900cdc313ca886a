# One program for every ABI and API. A test's tags name its row of docs/compatibility.md, and the APIs and the ABIs
# besides NGX that it runs on. Those tagged [fronts] are not for NGX.
games_tests = executable(
  'games_tests',
  '../ffx_shim/callers_test.cpp',
  '../ffx_shim/original_test.cpp',
  '../xess_shim/callers_test.cpp',
  'features_test.cpp',
  'formats_test.cpp',
  'fronts_test.cpp',
  'regions_test.cpp',
  'values_test.cpp',
  is_windows ? [] : ['../sdk/api_test.cpp', 'devices_test.cpp'],
  dependencies: game_support_dep,
  override_options: [is_windows ? 'optimization=1' : 'optimization=0'],
)
mock_original = shared_module(
  'mock_original',
  '../ffx_shim/mock_original.cpp',
  name_prefix: '',
  name_suffix: 'dll',
  include_directories: root_include,
  dependencies: ffx_abi_dep,
)

abis_of_api = is_windows ? {'d3d11': ['ngx', 'xess'], 'd3d12': ['ngx', 'ffx', 'xess']} : {'vulkan': ['ngx', 'ffx', 'xess', 'd4r']}
foreach api, abis : abis_of_api
  foreach abi : abis
    name = abi == 'ngx' ? 'games' : 'games-' + abi
    tags = '[@0@]@1@'.format(api, abi == 'ngx' ? '~[fronts]' : '[' + abi + ']')
    choice = {'GAMES_API': api, 'GAMES_ABI': abi}
    if is_windows
      with_mock = d3d12_test + {'env': choice, 'depends': [d3d12_test['depends'], mock_original]}
      test(name + '-' + api, run_with_d3d12, args: [double_folder, build_folder, games_tests, tags], kwargs: with_mock)
      if api == 'd3d12'
        test(name + '-vkd3d-proton', run_with_d3d12, args: ['real', build_folder, games_tests, tags], kwargs: with_mock)
      endif
    else
      test(
        name,
        games_tests,
        args: tags,
        env: choice + {'VK_ADD_IMPLICIT_LAYER_PATH': layer_build_dir},
        depends: [front_libraries, layer_library, mock_original],
        suite: 'catch2',
        timeout: 900,
      )
    endif
  endforeach
endforeach
if not is_windows
  test('compatibility', python, args: files('check_table.py'))
endif

if get_option('ffx_probe') != ''
  probe = executable('ffx_probe', get_option('ffx_probe'), dependencies: dl_dep, c_args: '-w', link_args: '-lm')
  foreach name, options : {'ffx_probe': [], 'ffx_probe_features': ['--features']}
    command = is_windows ? [wine, probe] : [probe]
    test(name, command[0], args: [is_windows ? probe : [], options, ffx_libraries[0]], timeout: 600)
  endforeach
endif
