# The manifest names the library by a relative path, so that the installed tree can be moved.
layer_manifest_dir = get_option('prefix') / get_option('datadir') / 'vulkan' / 'implicit_layer.d'
configure_file(
  input: '../manifest.json.in',
  output: 'd4r_layer.json',
  configuration: {'folder': import('fs').relative_to(get_option('prefix') / get_option('libdir'), layer_manifest_dir)},
  install_dir: get_option('datadir') / 'vulkan' / 'implicit_layer.d',
)
