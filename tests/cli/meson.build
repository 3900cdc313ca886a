cli_test_support_dependencies = [catch2_dep, client_dep]
cli_test_support_dep = declare_dependency(
  link_with: static_library(
    'cli_test_support',
    'program.cpp',
    'stored_scene.cpp',
    cpp_args: '-DD4R_PROGRAM="@0@"'.format(d4r_cli.full_path()),
    dependencies: [cli_test_support_dependencies, json_dep],
    override_options: ['optimization=0'],
  ),
  include_directories: include_directories('.'),
  dependencies: cli_test_support_dependencies,
)

