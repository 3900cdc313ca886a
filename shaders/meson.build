# Each folder appends to shader_variants. A variant is built once for each of its backends (all, unless it lists
# some), with one of BACKEND_FP32, BACKEND_FP16 and BACKEND_COOPMAT defined; engine::shader(name, backend) finds it.
shader_variants = []

subdir('capture')
subdir('networks/table')
subdir('networks/transformer')
subdir('networks/unet')
subdir('overlay')
subdir('stages')

# Games may create a Vulkan 1.1 device, which takes SPIR-V 1.3.
target_environments = {'fp32': 'vulkan1.1', 'fp16': 'vulkan1.1', 'coopmat': 'vulkan1.2'}
compile_shader = find_program('compile.sh')
embed_files = find_program('embed.sh')

# For a kernel of a tool or a test: NAME.inc holds the words of NAME.comp, to be included in an array.
spirv_words = generator(glslc, output: '@BASENAME@.inc', arguments: ['-O', '-mfmt=num', '@INPUT@', '-o', '@OUTPUT@'])

shader_binaries = []
foreach variant : shader_variants
  foreach backend : variant.get('backends', target_environments.keys())
    binary = '@0@_@1@.spv'.format(variant['name'], backend)
    shader_binaries += custom_target(
      input: variant['source'],
      output: binary,
      depfile: binary + '.d',
      command: [
        compile_shader,
        glslc,
        spirv_opt,
        spirv_val,
        target_environments[backend],
        '@INPUT@',
        '@OUTPUT@',
        '-I' + meson.current_source_dir(),
        '-DBACKEND_' + backend.to_upper(),
        variant.get('defines', []),
      ],
    )
  endforeach
endforeach

embedded_shaders = custom_target(
  output: 'embedded_shaders.cpp',
  command: [embed_files, 'embedded_shaders', shader_binaries],
  capture: true,
)
