sdk_abi_dep = declare_dependency(include_directories: include_directories('include'))

sdk_library = shared_library(
  'd4r',
  'exports.cpp',
  dependencies: [sdk_abi_dep, runtime_dep],
  link_args: [front_link_args, '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map',
  kwargs: front_library,
)

# For a project that has d4r as a subproject.
d4r_dep = declare_dependency(link_with: sdk_library, dependencies: sdk_abi_dep)
meson.override_dependency('d4r', d4r_dep)

if not is_windows
  install_headers('include/d4r.h')
  install_data('example/example.c', 'example/meson.build', install_dir: get_option('datadir') / 'd4r/example')
  import('pkgconfig').generate(
    name: 'd4r',
    description: 'Neural temporal upscaling for Vulkan',
    libraries: ['-L${libdir}', '-ld4r'],
  )
endif
