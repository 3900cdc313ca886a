vkd3d_double = shared_module(
  'd3d12',
  'commands.cpp',
  'device.cpp',
  'resource.cpp',
  name_prefix: '',
  vs_module_defs: 'd3d12.def',
  dependencies: client_dep,
)
