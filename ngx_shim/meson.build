# For hosts: the CLI, the tests and anyone else who calls the library.
ngx_abi_dep = declare_dependency(include_directories: include_directories('include'))

ngx_core_dependencies = [ngx_abi_dep, runtime_dep]
ngx_sources = files('calls.cpp', 'capabilities.cpp', 'failure.cpp', 'parameter_store.cpp', 'requests.cpp', 'vulkan.cpp')
if is_windows
  ngx_sources += files('windows/d3d.cpp')
endif
ngx_core = static_library('ngx_core', ngx_sources, include_directories: root_include, dependencies: ngx_core_dependencies)

ngx_common = front_library + {'dependencies': ngx_core_dependencies, 'link_whole': ngx_core}
ngx_exports = '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'

if is_windows
  ngx_libraries = []
  # Loaders look for the core under either name.
  foreach name : ['_nvngx', 'nvngx']
    ngx_libraries += shared_module(
      name,
      link_args: [front_link_args, ngx_exports],
      link_depends: 'exports.map',
      kwargs: ngx_common,
    )
  endforeach
  ngx_libraries += shared_module(
    'nvngx_dlss',
    'windows/snippet.cpp',
    import('windows').compile_resources(
      configure_file(input: 'windows/snippet.rc.in', output: 'snippet.rc', configuration: {'version': meson.project_version()}),
      include_directories: root_include,
      depend_files: 'snippet_version.h',
    ),
    vs_module_defs: 'windows/snippet.def',
    kwargs: ngx_common,
  )
else
  ngx_libraries = [shared_library(
    'nvidia-ngx',
    soversion: '1',
    link_args: [front_link_args, ngx_exports],
    link_depends: 'exports.map',
    kwargs: ngx_common,
  )]
  # Hosts offer DLSS only if they find a snippet, and read its version from its name. Our core needs none.
  snippet_version = []
  foreach part : ['MAJOR', 'MINOR']
    snippet_version += cpp.get_define(
      'D4R_SNIPPET_' + part,
      prefix: '#include "ngx_shim/snippet_version.h"',
      include_directories: root_include,
    )
  endforeach
  install_symlink(
    'libnvidia-ngx-dlss.so.@0@.0'.format('.'.join(snippet_version)),
    pointing_to: 'libnvidia-ngx.so.1',
    install_dir: get_option('libdir'),
  )
endif
ngx_library = ngx_libraries[0]
