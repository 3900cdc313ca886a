xess_abi_dep = declare_dependency(include_directories: include_directories('include'))

xess_dependencies = [xess_abi_dep, runtime_dep]
xess_library = front_library + {
  'name_prefix': 'lib',
  'dependencies': xess_dependencies,
  'link_whole': static_library(
    'xess_core',
    ['common.cpp', 'context.cpp', 'ratios.cpp'],
    include_directories: root_include,
    dependencies: xess_dependencies,
  ),
  'link_args': [front_link_args, '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  'link_depends': files('exports.map'),
}

xess_libraries = [shared_library('xess', 'vulkan.cpp', is_windows ? 'windows/d3d12.cpp' : [], kwargs: xess_library)]
if is_windows
  xess_libraries += shared_library('xess_dx11', 'windows/d3d11.cpp', kwargs: xess_library)
endif
