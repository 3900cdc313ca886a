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
      objects: abi_tests.extract_objects('game.cpp', 'host.cpp'),
      dependencies: [ngx_abi_dep, test_support_dep, dl_dep],
    ),
    depends: ngx_library,
    env: abi_environment + {'D4R_NGX_LIBRARY': ngx_library.full_path()},
    suite: 'catch2',
    timeout: 600,
  )
endif
