soak = executable(
  'soak',
  'finite.cpp',
  'gauges.cpp',
  'main.cpp',
  'phases.cpp',
  spirv_words.process('finite.comp'),
  dependencies: [client_dep, engine_dep, cli11_dep],
  override_options: ['optimization=1'],
)

test(
  'soak',
  soak,
  args: ['--library', ngx_library, '--output', '64x64', '--backend', 'fp32', '--frames', '20', '--rounds', '10'],
  timeout: 300,
)
