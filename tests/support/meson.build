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

test_support_dependencies = [game_support_dep, test_device_dep]
test_support_dep = declare_dependency(
  link_with: static_library('test_support', 'gpu.cpp', dependencies: test_support_dependencies),
  dependencies: test_support_dependencies,
)

test('support', executable('support_tests', 'validation_test.cpp', dependencies: test_support_dep), suite: 'catch2')
