# Never unloaded, since its registries are never destroyed.
layer_library = shared_module(
  'VkLayer_d4r',
  'device_request.cpp',
  'heaps.cpp',
  'layer.cpp',
  'nvx.cpp',
  include_directories: root_include,
  dependencies: threads_dep,
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete'],
  link_depends: 'exports.map',
  install: true,
)

# For VK_ADD_IMPLICIT_LAYER_PATH in the build tree.
layer_build_dir = meson.current_build_dir()
configure_file(input: 'manifest.json.in', output: 'd4r_layer.json', configuration: {'folder': '.'})

subdir('installed')
