interop_sources = files(
  'device.cpp',
  'vulkan/device.cpp',
  'vulkan/features.cpp',
  'vulkan/gpu.cpp',
  'vulkan/layouts.cpp',
  'vulkan/loan.cpp',
)
if is_windows
  interop_sources += files(
    'd3d/adapter.cpp',
    'd3d/views.cpp',
    'd3d11/device.cpp',
    'd3d11/submissions.cpp',
    'd3d11/textures.cpp',
    'd3d12/device.cpp',
    'd3d12/recording.cpp',
    'd3d12/textures.cpp',
  )
endif

interop_dep = declare_dependency(
  link_with: static_library('d4r_interop', interop_sources, dependencies: [engine_dep, dl_dep]),
  dependencies: [engine_dep, dl_dep],
)
