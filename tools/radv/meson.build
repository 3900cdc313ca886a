radeon_isa_library = static_library('radeon_isa', 'isa.cpp', 'rules.cpp', dependencies: [engine_dep, fmt_dep])
radeon_isa_dep = declare_dependency(link_with: radeon_isa_library, dependencies: [engine_dep, fmt_dep])

executable(
  'radv_report',
  'frames.cpp',
  'interceptor.cpp',
  'main.cpp',
  'spirv.cpp',
  'tables.cpp',
  dependencies: [radeon_isa_dep, cli11_dep, client_dep],
  # Its time is spent in the driver, and optimising CLI11 takes a minute.
  override_options: ['optimization=0'],
)

test('radeon_isa', executable('isa_tests', 'isa_test.cpp', dependencies: [radeon_isa_dep, catch2_dep]), suite: 'catch2')
