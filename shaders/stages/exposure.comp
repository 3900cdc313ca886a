#version 450
// Chooses the frame's exposure, and whether the history can be used. One workgroup.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_samplerless_texture_functions : require

#include "stages/interface.h"

const uint THREADS = 256;
const uint GRID = 64;  // samples along each side of the picture
const uint SAMPLES = GRID * GRID / THREADS;

const float KEY = 0.14;          // what the metered luminance is exposed to
const float HIGHLIGHT = 8;       // in square roots: samples count up to 64 times the frame's level
const float ADAPTATION = 0.06;   // of the way to the metered value, in each frame
const float HUGE_JUMP = 4;       // stops
const float LEAST_USABLE = 1e-12;
const float MOST_USABLE = 1e12;

layout(local_size_x = THREADS) in;
layout(push_constant) uniform Push { ExposureConstants frame; };
layout(set = 0, binding = BIND_PROGRESS) restrict readonly buffer Progress { uint finished_frame; };
layout(set = 0, binding = BIND_NEW_EXPOSURE) buffer NewExposure { Exposure exposure; };
layout(set = 1, binding = BIND_COLOUR) uniform texture2D colour_image;
layout(set = 1, binding = BIND_GIVEN_EXPOSURE) uniform texture2D exposure_image;

shared vec2 partial_sums[THREADS];

bool usable(float value) { return value > LEAST_USABLE && value < MOST_USABLE; }

vec2 workgroup_sum(vec2 value) {
    const uint thread = gl_LocalInvocationIndex;
    const uint run = 16;
    barrier();
    partial_sums[thread] = value;
    barrier();
    if (thread < run) {
        [[unroll]] for (uint i = run; i < THREADS; i += run) value += partial_sums[thread + i];
        partial_sums[thread] = value;
    }
    barrier();
    vec2 sum = vec2(0);
    [[unroll]] for (uint i = 0; i < run; ++i) sum += partial_sums[i];
    return sum;
}

// The exposure for the colour as it is, or 0 for a black frame. It is a mean of square roots: a mean of logarithms
// would follow the shadows and turn night into day, and a plain mean would follow the lamps.
float meter() {
    float roots[SAMPLES];
    vec2 sum = vec2(0);
    [[unroll]] for (uint i = 0; i < SAMPLES; ++i) {
        const uint cell = i * THREADS + gl_LocalInvocationIndex;
        const uvec2 texel = (2 * uvec2(cell % GRID, cell / GRID) + 1) * uvec2(frame.render_size) / (2 * GRID);
        const float luma = dot(texelFetch(colour_image, frame.colour_origin + ivec2(texel), 0).rgb, vec3(.25, .5, .25));
        roots[i] = usable(luma) ? sqrt(luma) : 0;  // black bars and broken values have no say
        sum += vec2(roots[i], usable(luma));
    }
    sum = workgroup_sum(sum);
    // Twice, since one sample of the sun can outweigh all the others in the first mean.
    [[unroll]] for (uint round = 0; round < 2; ++round) {
        const float limit = HIGHLIGHT * sum.x / max(sum.y, 1);
        float limited = 0;
        [[unroll]] for (uint i = 0; i < SAMPLES; ++i) limited += min(roots[i], limit);
        sum.x = workgroup_sum(vec2(limited, 0)).x;
    }
    return sum.y > 0 ? KEY * (sum.y / sum.x) * (sum.y / sum.x) : 0;
}

bool is_near(float a, float b) { return abs(log2(a / b)) < HUGE_JUMP; }

void main() {
    const bool hdr = (frame.flags & FLAG_HDR) != 0;
    float given = frame.fixed_exposure * frame.exposure_scale;
    if ((frame.flags & FLAG_GIVEN_EXPOSURE) != 0) {
        given = texelFetch(exposure_image, frame.exposure_origin, 0).x * frame.exposure_scale;
    }
    const float metered = hdr && !usable(given) ? meter() * frame.pre_exposure : 0;
    if (gl_LocalInvocationIndex != 0) return;

    const bool reset = (frame.flags & FLAG_RESET) != 0 || finished_frame != frame.previous_frame;
    if (!hdr) {
        exposure = Exposure(1, 1, 1, uint(reset));
        return;
    }
    const float old = reset ? 1 : exposure.stored;
    float current = old;
    if (usable(given)) {
        current = given;
    } else if (usable(metered)) {
        current = !reset && is_near(metered, old) ? old * pow(metered / old, ADAPTATION) : metered;
    }
    // After a huge jump the scene has more likely changed with the exposure than stayed as it was.
    const float blend = !reset && is_near(current, old) ? old : current;
    exposure = Exposure(blend / frame.pre_exposure, blend == current ? 1 : current / blend, current, uint(reset));
}
