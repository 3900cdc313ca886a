subdir('double')

d3d12_tests = executable(
  'd3d12_tests',
  'bindings_test.cpp',
  'lists_test.cpp',
  'textures_test.cpp',
  dependencies: [game_support_dep, cpp.find_library('d3dcompiler')],
  override_options: ['optimization=1'],
)

streamline_plugin = shared_module('sl.common', 'streamline_plugin.cpp', name_prefix: '', dependencies: ngx_abi_dep)

run_with_d3d12 = find_program('run')
build_folder = meson.project_build_root()
double_folder = meson.current_build_dir() / 'double'
d3d12_test = {'suite': 'catch2', 'timeout': 900, 'depends': [vkd3d_double, streamline_plugin, front_libraries]}
test('d3d12', run_with_d3d12, args: [double_folder, build_folder, d3d12_tests, '~[shaders]'], kwargs: d3d12_test)
test('d3d12-vkd3d-proton', run_with_d3d12, args: ['real', build_folder, d3d12_tests, '~[double]'], kwargs: d3d12_test)
