if is_windows
  subdir_done()
endif

# The readers are compiled again here, so that an instrumented build needs nothing else.
fuzz_dependencies = [ngx_abi_dep, volk_dep, fmt_dep, json_dep, tinyexr_dep, zstd_dep]
fuzz_includes = root_include
fuzz_targets = static_library(
  'fuzz_targets',
  '../../engine/base/packing.cpp',
  '../../engine/networks/table/choice.cpp',
  '../../engine/networks/table/graph.cpp',
  '../../engine/networks/table/known.cpp',
  '../../engine/networks/table/memory.cpp',
  '../../engine/networks/table/packing.cpp',
  '../../engine/networks/table/tiling.cpp',
  '../../engine/models/model.cpp',
  '../../tools/client/exr.cpp',
  '../../tools/client/files.cpp',
  '../../tools/client/frame.cpp',
  '../../tools/client/image.cpp',
  '../../tools/client/sequence.cpp',
  'capture.cpp',
  'exr.cpp',
  'model.cpp',
  'model_file.cpp',
  'sequence.cpp',
  capture_file_sources,
  include_directories: fuzz_includes,
  dependencies: fuzz_dependencies,
)
fuzz_dep = declare_dependency(link_with: fuzz_targets, include_directories: fuzz_includes, dependencies: fuzz_dependencies)

# Only `./dev fuzz` links these; elsewhere they are for the linter.
foreach target : ['model', 'capture', 'sequence', 'exr']
  executable(
    'fuzz_' + target,
    'libfuzzer.cpp',
    cpp_args: '-DD4R_FUZZ_TARGET=' + target,
    # The second lets the linker drop instrumented functions that no reader calls, with what they need of the engine.
    link_args: cpp.get_id() == 'clang' ? ['-fsanitize=fuzzer', '-Wl,-z,start-stop-gc'] : [],
    dependencies: fuzz_dep,
    build_by_default: false,
  )
endforeach

reader_tests = executable(
  'reader_tests',
  'limits_test.cpp',
  'seeded_test.cpp',
  cpp_args: '-DFINDINGS_FOLDER="@0@"'.format(meson.current_source_dir() / 'findings'),
  dependencies: [fuzz_dep, engine_dep, catch2_dep],
  override_options: ['optimization=0'],
)
test('readers', reader_tests, suite: 'catch2', timeout: 300)
