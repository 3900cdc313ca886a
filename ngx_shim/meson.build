# For hosts: the CLI, the tests and anyone else who calls the library.
ngx_abi_dep = declare_dependency(include_directories: include_directories('include'))

ngx_core_dependencies = [ngx_abi_dep, engine_dep, spdlog_dep, dl_dep]
ngx_core = static_library(
  'ngx_core',
  'calls.cpp',
  'capabilities.cpp',
  'failure.cpp',
  'layer_proof.cpp',
  'location.cpp',
  'log.cpp',
  'parameter_store.cpp',
  'plan.cpp',
  'requests.cpp',
  'runtime.cpp',
  'vulkan/gpu.cpp',
  'vulkan/images.cpp',
  include_directories: root_include,
  dependencies: ngx_core_dependencies,
)

ngx_library = shared_library(
  'nvidia-ngx',
  'vulkan/exports.cpp',
  soversion: '1',
  include_directories: root_include,
  link_whole: ngx_core,
  dependencies: ngx_core_dependencies,
  # Never unloaded, since hosts keep parameter objects and callbacks that point into it.
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete'],
  link_depends: 'exports.map',
  install: true,
)
