libdir_from_bindir = import('fs').relative_to(
  get_option('prefix') / get_option('libdir'),
  get_option('prefix') / get_option('bindir'),
)

# The test game without a command line, for d4r, the other tools and the tests.
client_public_deps = [ngx_abi_dep, ffx_abi_dep, xess_abi_dep, sdk_abi_dep, volk_dep, fmt_dep]
client_sources = files(
  'ball.cpp',
  'device.cpp',
  'exr.cpp',
  'extended.cpp',
  'ffx.cpp',
  'files.cpp',
  'frame.cpp',
  'game.cpp',
  'host.cpp',
  'image.cpp',
  'library.cpp',
  'log.cpp',
  'looping_tile.cpp',
  'ngx.cpp',
  'png.cpp',
  'progress.cpp',
  'scene.cpp',
  'score.cpp',
  'sdk.cpp',
  'sequence.cpp',
  'street_art.cpp',
  'targets.cpp',
  'texels.cpp',
  'vulkan_commands.cpp',
  'vulkan_device.cpp',
  'vulkan_texture.cpp',
  'xess.cpp',
)
if is_windows
  client_sources += files(
    'd3d11_device.cpp',
    'd3d12_device.cpp',
    'd3d12_texture.cpp',
    'direct3d.cpp',
  )
  client_public_deps += [cpp.find_library('d3d11'), cpp.find_library('dxgi')]
endif
client_library = static_library(
  'client',
  client_sources,
  cpp_args: '-DD4R_LIBDIR_FROM_BINDIR="@0@"'.format(libdir_from_bindir),
  include_directories: root_include,
  dependencies: [client_public_deps, dl_dep, json_dep, stb_dep, threads_dep, tinyexr_dep],
)
client_dep = declare_dependency(
  link_with: client_library,
  include_directories: root_include,
  dependencies: client_public_deps,
)
