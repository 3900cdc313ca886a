#version 450
// Compares the new samples with the warped history, and writes the result as the trunk's tokens.
#define INPUT_STAGE

#include "stages/stage.glsl"
#include "stages/window.glsl"
#include "stages/features.glsl"
#include "stages/embed.glsl"

void main() {
    const ivec2 quad = quad_in_picture();
    const Patch samples = start_patch();
    const float mask = read_mask(render_position(quad));
    const Surface surface = front_surface(quad);
    const Past past = follow(quad, surface, mask);
    write_guide(quad, surface, past);
    const uvec4 features[] = describe_quad(samples, quad, surface, past, read_pixels(past.was, vec2(1)));
    const Layer embed = embed_layer(FEATURES);
    accumulate_groups(embed, 0, features[0], features[1]);
    accumulate_groups(embed, 1, features[2], features[3]);
    write_token(embed);
}
