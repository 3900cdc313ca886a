// Writes the game's output image, whose format is known only when a frame is recorded.

#ifdef TYPED_OUTPUT
// Before Vulkan 1.3 a shader must name the format. The bindings that a frame does not use hold placeholders.
// In the order of typed_output_formats in engine/base/formats.hpp.
layout(set = 1, binding = BIND_OUTPUT + 0, rgba16f) writeonly uniform image2D output_rgba16f;
layout(set = 1, binding = BIND_OUTPUT + 1, rgba32f) writeonly uniform image2D output_rgba32f;
layout(set = 1, binding = BIND_OUTPUT + 2, r11f_g11f_b10f) writeonly uniform image2D output_r11g11b10f;
layout(set = 1, binding = BIND_OUTPUT + 3, rgba8) writeonly uniform image2D output_rgba8;
layout(set = 1, binding = BIND_OUTPUT + 4, rgb10_a2) writeonly uniform image2D output_rgb10a2;
layout(set = 1, binding = BIND_OUTPUT + 5, rgba16) writeonly uniform image2D output_rgba16;

void write_output(ivec2 texel, vec4 value) {
    switch (frame.typed_output) {
    case 0: imageStore(output_rgba16f, texel, value); break;
    case 1: imageStore(output_rgba32f, texel, value); break;
    case 2: imageStore(output_r11g11b10f, texel, value); break;
    case 3: imageStore(output_rgba8, texel, value); break;
    case 4: imageStore(output_rgb10a2, texel, value); break;
    default: imageStore(output_rgba16, texel, value); break;
    }
}
#else
layout(set = 1, binding = BIND_OUTPUT) writeonly uniform image2D output_image;

void write_output(ivec2 texel, vec4 value) { imageStore(output_image, texel, value); }
#endif
