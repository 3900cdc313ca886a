if not is_windows
  test(
    'layers',
    executable(
      'layers_tests',
      'exports_test.cpp',
      'layers_test.cpp',
      'reference.cpp',
      'table_test.cpp',
      'tables.cpp',
      cpp_args: table_model_arg,
      dependencies: test_support_dep,
    ),
    depends: ngx_library,
    env: abi_environment,
    suite: 'catch2',
    timeout: 600,
  )
endif
