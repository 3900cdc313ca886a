picky_layer = shared_module('picky_layer', 'picky_layer.cpp', include_directories: root_include)
configure_file(input: 'picky_layer.json', output: 'picky_layer.json', copy: true)

proxy_tests = executable(
  'proxy_tests',
  '../../proxy/device_request.cpp',
  'application.cpp',
  'heaps_test.cpp',
  'layer_test.cpp',
  cpp_args: [
    '-DD4R_LAYER_DIR="@0@"'.format(layer_build_dir),
    '-DD4R_PICKY_LAYER_DIR="@0@"'.format(meson.current_build_dir()),
    '-DD4R_LIBRARY="@0@"'.format(ngx_library.full_path()),
  ],
  include_directories: root_include,
  dependencies: [catch2_dep, client_dep, dl_dep],
)
test('proxy', proxy_tests, depends: [layer_library, picky_layer, ngx_library], suite: 'catch2', timeout: 600)
