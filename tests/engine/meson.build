engine_tests = executable(
  'engine_tests',
  'exposure_test.cpp',
  'frames.cpp',
  'gpus_test.cpp',
  'inputs_test.cpp',
  'lifetime_test.cpp',
  'limits_test.cpp',
  'model_test.cpp',
  'reference_stages.cpp',
  'stage_rig.cpp',
  'steadiness_test.cpp',
  'stages_test.cpp',
  'vectors_test.cpp',
  cpp_args: released_arg,
  dependencies: [test_support_dep, reference_dep],
  override_options: ['optimization=1'],
)

test('engine', engine_tests, suite: 'catch2', timeout: 900)
