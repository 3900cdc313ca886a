# The forms that a kernel can take, by what they need of the GPU. engine::shader() finds the best that a GPU can run.
# Games may create a Vulkan 1.1 device, which takes SPIR-V 1.3.
shader_forms = {
  'floats': {'environment': 'vulkan1.1', 'defines': []},
  'halves': {'environment': 'vulkan1.1', 'defines': ['-DHALVES']},
  'matrices': {'environment': 'vulkan1.2', 'defines': ['-DHALVES', '-DMATRICES']},
  'floatsums': {'environment': 'vulkan1.2', 'defines': ['-DHALVES', '-DMATRICES', '-DFLOAT_SUMS']},
}

# Each folder appends its kernels. One that lists no forms has only floats.
shader_variants = []

subdir('capture')
subdir('matrix')
subdir('networks/table')
subdir('networks/transformer')
subdir('networks/unet')
subdir('overlay')
subdir('stages')

compile_shader = find_program('compile.sh')
embed_files = find_program('embed.sh')

# For a kernel of a tool or a test: NAME.inc holds the words of NAME.comp, to be included in an array.
spirv_words = generator(glslc, output: '@BASENAME@.inc', arguments: ['-O', '-mfmt=num', '@INPUT@', '-o', '@OUTPUT@'])

shader_binaries = []
shader_builds = {}
foreach variant : shader_variants
  foreach form : variant.get('forms', ['floats'])
    binary = '@0@_@1@.spv'.format(variant['name'], form)
    options = ['-I' + meson.current_source_dir(), shader_forms[form]['defines'], variant.get('defines', [])]
    shader_binaries += custom_target(
      input: variant['source'],
      output: binary,
      depfile: binary + '.d',
      command: [
        compile_shader,
        glslc,
        spirv_opt,
        spirv_val,
        shader_forms[form]['environment'],
        '@INPUT@',
        '@OUTPUT@',
        options,
      ],
    )
    options += '--target-env=' + shader_forms[form]['environment']
    shader_builds += {binary: {'source': variant['source'], 'options': options, 'target': shader_binaries[-1]}}
  endforeach
endforeach

embedded_shaders = custom_target(
  output: 'embedded_shaders.cpp',
  command: [embed_files, 'embedded_shaders', shader_binaries],
  capture: true,
)
