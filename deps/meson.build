# Libraries are used as headers or compiled here wherever they allow it, so that the same rules serve a cross build
# and what we ship links to no library of the build machine.
foreach header : [
  'vulkan/vulkan_core.h',
  'volk.h',
  'spdlog/spdlog.h',
  'CLI/CLI.hpp',
  'nlohmann/json.hpp',
  'tinyexr.h',
  'stb/stb_image_write.h',
]
  cpp.has_header(header, required: true)
endforeach

threads_dep = dependency('threads')
dl_dep = is_windows ? declare_dependency() : dependency('dl')
zlib_dep = dependency('zlib', include_type: 'system', static: is_windows or get_option('prefer_static'))

vulkan_headers_dep = declare_dependency()
cli11_dep = declare_dependency()
json_dep = declare_dependency()
fmt_dep = declare_dependency(compile_args: '-DFMT_HEADER_ONLY')
spdlog_dep = declare_dependency(compile_args: '-DSPDLOG_FMT_EXTERNAL', dependencies: [fmt_dep, threads_dep])

foreign_code = {'override_options': ['warning_level=0'], 'build_by_default': false}

volk_library = static_library('volk', 'volk.c', dependencies: dl_dep, kwargs: foreign_code)
volk_dep = declare_dependency(link_with: volk_library, dependencies: dl_dep)

# MinGW has no package of either, so ./dev offers their source.
if is_windows and cpp.has_header('zstd_source.c')
  zstd_dep = declare_dependency(link_with: static_library('zstd', 'zstd.c', kwargs: foreign_code))
  inih_dep = declare_dependency(link_with: static_library('inih', 'inih.c', kwargs: foreign_code))
else
  zstd_dep = dependency('libzstd', include_type: 'system')
  inih_dep = dependency('inih', include_type: 'system')
endif

# For Lutris's files.
if not is_windows
  sqlite_dep = dependency('sqlite3', include_type: 'system')
  yaml_dep = dependency('yaml-0.1', include_type: 'system')
endif

tinyexr_args = ['-DTINYEXR_USE_MINIZ=0']
tinyexr_dep = declare_dependency(
  compile_args: tinyexr_args,
  link_with: static_library('tinyexr', 'tinyexr.cpp', cpp_args: tinyexr_args, dependencies: zlib_dep, kwargs: foreign_code),
  dependencies: zlib_dep,
)

stb_dep = declare_dependency(link_with: static_library('stb', 'stb_image.c', 'stb_image_write.c', kwargs: foreign_code))

if get_option('tests') and is_windows
  # MinGW's linker takes time by the square of an object's sections, and without inlining each template has its own.
  catch2_args = ['-O1', '-fno-function-sections', '-fno-data-sections']
  catch2_dep = declare_dependency(
    link_with: static_library('catch2', 'catch2.cpp', cpp_args: catch2_args, kwargs: foreign_code),
  )
elif get_option('tests')
  catch2_dep = dependency('catch2-with-main', version: '>= 3', include_type: 'system')
endif
