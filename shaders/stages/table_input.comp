#version 450
// A layer table's input stage: half the features, from a quarter of the reads of the past.
#define INPUT_STAGE

#include "stages/stage.glsl"
#include "stages/window.glsl"
#include "stages/past.glsl"
#include "stages/embed.glsl"

void main() {
    const ivec2 quad = quad_in_picture();
    const Patch samples = start_patch();
    const float mask = read_mask(render_position(quad));
    const Surface surface = sampled_surface(render_position(quad));
    const Past past = follow(quad, surface, mask);
    write_guide(quad, surface, past);
    const float valid = float(past.valid);

    const vec4 mean = read_history(past.was);
    const vec3 expected = read_history(middle_in_history(quad, past.was)).rgb;
    const Window window = finish_patch(samples, quad);
    const vec4 middle_sample = window_sample(window, ivec2(0));
    const Contrast contrast = measure_contrast(window_range(window));
    const float surprise = valid * squash(contrast.gain * (middle_sample.w - lightness(expected)));

    const Layer embed = embed_layer(TABLE_FEATURES);
    accumulate_groups(embed, 0,
                      pack_group(Four(2 * valid * squash(contrast.gain * (lightness(mean.rgb) - contrast.middle)),
                                      contrast.gain * (middle_sample.w - contrast.middle),
                                      4 * dot(window.offset, window.offset) * frame.ratio.x - 1, 3 * surprise),
                                 Four(3 * squash(4 * valid * mean.a) - 1, 2 - 0.08 * contrast.gain, 4 * abs(surprise) - 1,
                                      3 - 3 * past.trust)),
                      pack_group(doubts(contrast, middle_sample.rgb - expected, mean.rgb, past, surface),
                                 Four(uncovered(past, surface), 2 * past.state.xy)));
    write_token(embed);
}
