# The test game of tools/client, with assertions.
game_support_dependencies = [catch2_dep, client_dep, threads_dep]
game_support_dep = declare_dependency(
  link_with: static_library(
    'game_support',
    'player.cpp',
    'rig.cpp',
    'validation.cpp',
    cpp_args: '-DD4R_BUILD="@0@"'.format(meson.project_build_root()),
    dependencies: game_support_dependencies,
    override_options: ['optimization=1'],
  ),
  dependencies: game_support_dependencies,
)
if is_windows
  subdir_done()
endif

# The kernels again, for subgroups wider than lavapipe's. Those on fragments need 32 lanes, and have their own emulation.
wide_binaries = []
foreach binary, build : shader_builds
  if not binary.contains('_fragments') and not binary.contains('_prepare')
    wide_binaries += custom_target(
      input: build['source'],
      output: binary,
      command: [find_program('widen.sh'), '@INPUT@', '@OUTPUT@', glslc, build['options']],
      depends: build['target'],
      depend_files: ['wide_subgroups.glsl', 'widen.sh'],
    )
  endif
endforeach
wide_shaders = custom_target(output: 'wide_shaders.cpp', command: [embed_files, 'wide_shaders', wide_binaries], capture: true)

test_support_dependencies = [game_support_dep, test_device_dep]
test_support_dep = declare_dependency(
  link_with: static_library('test_support', 'gpu.cpp', 'other_gpus.cpp', wide_shaders, dependencies: test_support_dependencies),
  dependencies: test_support_dependencies,
)

test('support', executable('support_tests', 'validation_test.cpp', dependencies: test_support_dep), suite: 'catch2')
