wine = find_program(meson.project_source_root() / 'scripts/wine')

# Objects in MSVC's ABI that need no library, so MinGW can link them.
msvc_compiler = generator(
  find_program('clang', native: true),
  output: '@BASENAME@.obj',
  depfile: '@BASENAME@.d',
  arguments: [
    '--target=x86_64-pc-windows-msvc',
    ['-std=c++20', '-O1', '-Wall', '-ffreestanding', '-fno-rtti', '-fno-exceptions'],
    ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  ],
)

windows_tests = executable(
  'windows_tests',
  '../../interop/d3d11/context_test.cpp',
  'dll_test.cpp',
  'streamline_test.cpp',
  msvc_compiler.process('msvc/core.cpp', 'msvc/game.cpp'),
  dependencies: [game_support_dep, cpp.find_library('version')],
  override_options: ['optimization=1'],
)
# They run beside the DLLs and the double of vkd3d-proton.
game = [double_folder, build_folder, windows_tests]
test('windows', run_with_d3d12, args: game, env: {'GAMES_API': 'd3d11'}, kwargs: d3d12_test)
test('windows_layer', run_with_d3d12, args: [game, '[streamline]'], env: {'D4R_LAYER': '1'}, kwargs: d3d12_test)

loader_test = executable(
  'loader_test',
  'loader_test.cpp',
  dependencies: [catch2_dep, ngx_abi_dep, cpp.find_library('dxgi')],
)
test('windows_loader', run_with_d3d12, args: [double_folder, build_folder, loader_test], kwargs: d3d12_test)

if get_option('ngx_probe') != ''
  probe = executable('ngx_probe', get_option('ngx_probe'), c_args: '-w')
  test('ngx_probe_d3d', wine, args: [probe, '--d3d', ngx_library], timeout: 600)
endif

real_game = ['real', build_folder, windows_tests, '[streamline]']
test('streamline-vkd3d-proton', run_with_d3d12, args: real_game, kwargs: d3d12_test)
