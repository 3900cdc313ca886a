test(
  'trunk',
  executable('trunk_tests', 'unet_test.cpp', dependencies: [test_support_dep, reference_dep]),
  suite: 'catch2',
  timeout: 600,
)
