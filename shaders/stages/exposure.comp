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
const float LEEWAY = 32;         // how far the exposure that a game gives may be from the metered one
const float OVER_WHITE_EXPOSURE = 0.5;
const float LEAST_USABLE = 1e-12;
const float MOST_USABLE = 1e12;

layout(local_size_x = THREADS) in;
layout(push_constant) uniform Push { ExposureConstants frame; };
layout(set = 0, binding = BIND_PROGRESS) restrict readonly buffer Progress { uint finished_frame; };
layout(set = 0, binding = BIND_NEW_EXPOSURE) buffer NewExposure { Exposure exposure; };
layout(set = 1, binding = BIND_COLOUR) uniform texture2D colour_image;
layout(set = 1, binding = BIND_GIVEN_EXPOSURE) uniform texture2D exposure_image;

shared vec2 partial_sums[THREADS];
shared uint last_finished_frame;
shared float given_texel;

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

// Of this thread's samples.
struct Findings {
    float roots[SAMPLES];  // of the luminance; 0 for black bars and broken values, which have no say
    float count;           // of the others
    bool any_valid, over_white;
};

Findings read_samples() {
    Findings found;
    found.count = 0;
    found.any_valid = false;
    float brightest = 0;
    const uvec2 first = 2 * uvec2(gl_LocalInvocationIndex % GRID, gl_LocalInvocationIndex / GRID) + 1;
    [[unroll]] for (uint i = 0; i < SAMPLES; ++i) {
        const uvec2 texel = (first + uvec2(0, 2 * i * THREADS / GRID)) * uvec2(frame.render_size) / (2 * GRID);
        const vec3 colour = texelFetch(colour_image, frame.colour_origin + ivec2(texel), 0).rgb;
        const float luma = dot(colour, vec3(.25, .5, .25));
        brightest = usable(luma) ? max(max(colour.r, colour.g), max(colour.b, brightest)) : brightest;
        found.any_valid = found.any_valid || (luma >= 0 && luma < MOST_USABLE);
        found.roots[i] = usable(luma) ? sqrt(luma) : 0;
        found.count += float(usable(luma));
    }
    found.over_white = brightest > WHITE_LIMIT;
    return found;
}

// The exposure for the colour as it is, or 0 for a black frame. It is a mean of square roots: a mean of logarithms
// would follow the shadows and turn night into day, and a plain mean would follow the lamps.
float meter(Findings found, out bool meets_over_white, out bool spoilt) {
    // A plain mean, then two with a limit, since one sample of the sun can outweigh all the others. Each round also
    // adds up one of the other findings. The loop stays one, because this kernel's code is never in a cache.
    vec3 others = vec3(found.count, found.any_valid, found.over_white);
    float sum = MOST_USABLE, count = 1;
    [[dont_unroll]] for (uint round = 0; round < 3; ++round) {
        const float limit = HIGHLIGHT * sum / max(count, 1);
        float limited = 0;
        [[unroll]] for (uint i = 0; i < SAMPLES; ++i) limited += min(found.roots[i], limit);
        const vec2 sums = workgroup_sum(vec2(limited, others.x));
        others = vec3(others.yz, sums.y);
        sum = sums.x;
        count = round == 0 ? sums.y : count;
    }
    spoilt = others.y == 0;
    meets_over_white = others.z > 0;
    return count > 0 ? KEY * (count / sum) * (count / sum) : 0;
}

bool is_near(float a, float b) { return abs(log2(a / b)) < HUGE_JUMP; }

// A part of the way, or all of a huge one.
float adapt(float old, float wanted, bool reset) {
    return !reset && is_near(wanted, old) ? old * pow(wanted / old, ADAPTATION) : wanted;
}

// Without the HDR flag a picture is blended as it is, until it turns out to hold values above white. Then it takes the
// HDR curve until the next reset. The history starts again once, since it is in the other space.
Exposure perceptual_exposure(bool reset, bool meets_over_white, bool spoilt) {
    const bool was_curved = !reset && exposure.curved != 0;
    const bool is_over_white = meets_over_white || (!reset && exposure.over_white != 0);
    const bool curved = was_curved || (is_over_white && (frame.flags & FLAG_WIDE_OUTPUT) != 0);
    const float scale = curved ? OVER_WHITE_EXPOSURE : 1;
    return Exposure(scale, 1, scale, uint(reset || curved != was_curved), uint(curved), 0, 1, uint(spoilt), 1 / scale);
}

void main() {
    // These two wait for memory together with the samples. The first is in the host's.
    const bool is_given = (frame.flags & FLAG_GIVEN_EXPOSURE) != 0;
    const bool leads = gl_LocalInvocationIndex == 0;
    const uint finished = leads ? finished_frame : 0;
    const float texel = texelFetch(exposure_image, is_given ? frame.exposure_origin : ivec2(0), 0).x;
    const Findings found = read_samples();
    if (leads) {
        last_finished_frame = finished;
        given_texel = texel;
    }
    bool meets_over_white, spoilt;
    const float metered = meter(found, meets_over_white, spoilt) * frame.pre_exposure;
    if (!leads) return;

    const float given = (is_given ? given_texel : frame.fixed_exposure) * frame.exposure_scale;
    const bool reset = (frame.flags & FLAG_RESET) != 0 || last_finished_frame != frame.previous_frame ||
                       exposure.spoilt != 0;
    if ((frame.flags & FLAG_HDR) == 0) {
        exposure = perceptual_exposure(reset, meets_over_white, spoilt);
        return;
    }
    const float old = reset ? 1 : exposure.stored;
    float current = old;
    float correction = 1;
    if (usable(given)) {
        // A picture that the game will brighten or darken later would lie at one end of the history's 16 bits.
        const float before = reset ? 1 : exposure.correction;
        const float wanted = usable(metered) ? clamp(1, metered / given / LEEWAY, metered / given * LEEWAY) : before;
        correction = abs(before / wanted - 1) < 0.01 ? wanted : adapt(before, wanted, reset);
        current = given * correction;
    } else if (usable(metered)) {
        current = adapt(old, metered, reset);
    }
    // After a huge jump the scene has more likely changed with the exposure than stayed as it was.
    const float blend = !reset && is_near(current, old) ? old : current;
    exposure = Exposure(blend / frame.pre_exposure, blend == current ? 1 : current / blend, current, uint(reset),
                        1, 0, correction, uint(spoilt), frame.pre_exposure / blend);
}
