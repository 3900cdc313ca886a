ffx_abi_dep = declare_dependency(include_directories: include_directories('include'))

ffx_dependencies = [ffx_abi_dep, runtime_dep]
ffx_library = front_library + {
  'dependencies': ffx_dependencies,
  'link_whole': static_library(
    'ffx_core',
    ['exports.cpp', 'original.cpp', 'queries.cpp', 'resources.cpp', 'upscaler.cpp'],
    include_directories: root_include,
    dependencies: ffx_dependencies,
  ),
  'link_args': [front_link_args, '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  'link_depends': files('exports.map'),
}

# The two DLLs are the same, and each serves both graphics APIs.
ffx_libraries = []
foreach api : is_windows ? ['vk', 'dx12'] : ['vk']
  ffx_libraries += shared_library('amd_fidelityfx_' + api, kwargs: ffx_library)
endforeach
