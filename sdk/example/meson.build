# PKG_CONFIG_PATH=/path/to/d4r/lib/pkgconfig meson setup build && meson test -C build -v
project('d4r-example', 'c', default_options: ['c_std=c99', 'warning_level=3'])

maths = meson.get_compiler('c').find_library('m', required: false)
test('example', executable('example', 'example.c', dependencies: [dependency('d4r'), dependency('vulkan'), maths]), timeout: 300)
