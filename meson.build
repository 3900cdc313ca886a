project(
  'd4r',
  'c',
  'cpp',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.3',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'b_ndebug=true', 'warning_level=2', 'pkgconfig.relocatable=true'],
)

cpp = meson.get_compiler('cpp')
is_windows = host_machine.system() == 'windows'

add_project_arguments(
  '-DVK_NO_PROTOTYPES',
  '-DD4R_VERSION="@0@"'.format(meson.project_version()),
  '-fvisibility=hidden',
  '-ffunction-sections',
  '-fdata-sections',
  # Vulkan structures are filled by designated initialisers that leave the rest zero.
  '-Wno-missing-field-initializers',
  language: ['c', 'cpp'],
)
# A game brings its own C++ runtime, of any age, so ours is linked in.
add_project_link_arguments('-static-libstdc++', '-static-libgcc', '-Wl,--gc-sections', language: 'cpp')
if is_windows
  add_project_arguments('-DWIN32_LEAN_AND_MEAN', '-DNOMINMAX', language: 'cpp')
  add_project_link_arguments('-static', language: 'cpp')
endif

# Project headers are included by their path from here, as in "engine/engine.hpp".
root_include = include_directories('.')

glslc = find_program('glslc', native: true)
spirv_opt = find_program('spirv-opt', native: true)
spirv_val = find_program('spirv-val', native: true)
python = find_program('python3', native: true)

subdir('deps')
subdir('shaders')
subdir('engine')
subdir('interop')
subdir('runtime')
subdir('ngx_shim')
subdir('ffx_shim')
subdir('xess_shim')
subdir('sdk')
front_libraries = [ngx_libraries, ffx_libraries, xess_libraries, sdk_library]
subdir('tools/client')
# The example of a layer table.
table_model = 'engine/models/table.d4rm'
table_model_arg = '-DD4R_TABLE_MODEL="@0@"'.format(meson.current_source_dir() / table_model)
if not is_windows
  install_data(table_model, install_dir: get_option('datadir') / 'd4r')
endif

install_dep = declare_dependency()
if not is_windows
  subdir('tools/install')
endif
subdir('tools/cli')
if not is_windows
  subdir('proxy')
endif

alias_target('dist-files', front_libraries, d4r_cli, is_windows ? [] : layer_library)

if get_option('tests')
  if not is_windows
    subdir('tools/gpu')
    subdir('tools/reference')
    subdir('tools/tune')
    subdir('tools/radv')
    subdir('tools/soak')
  endif
  subdir('tests')
endif
