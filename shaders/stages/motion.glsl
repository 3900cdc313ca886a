// Chooses a quad's motion, from the four render samples around its centre.

layout(set = 1, binding = BIND_DEPTH) uniform texture2D depth_image;
layout(set = 1, binding = BIND_MOTION) uniform texture2D motion_image;

const float LONGEST_MOTION = 16384;  // output pixels; it leaves any picture, and fits a half
const float LEAST_NEARNESS = 1.0 / (1 << 24);

struct Surface {
    vec2 motion;  // output pixels
    float depth;  // log2 of inverted depth
    float split;  // how far the other samples' motions are from this one
    bool missed;  // by the samples: it is the previous frame's, moved on
};

float apart(vec2 a, vec2 b) { return abs(a.x - b.x) + abs(a.y - b.y); }

// It may be anything, NaN too.
float read_nearness(ivec2 texel) {
    const vec2 line = has(FLAG_DEPTH_INVERTED) ? vec2(1, 0) : vec2(-1, 1);
    return fma(texelFetch(depth_image, frame.depth_origin + texel, 0).x, line.x, line.y);
}

// The comparison is false for NaN.
vec2 read_motion(ivec2 texel) {
    const vec2 motion = texelFetch(motion_image, frame.motion_origin + texel, 0).xy * frame.motion_scale + frame.motion_bias;
    return abs(motion.x) + abs(motion.y) < LONGEST_MOTION ? motion : vec2(LONGEST_MOTION);
}

ivec2 output_pixel_shown_by(ivec2 texel) {
    return clamp(ivec2(vec2(texel) * frame.ratio + (0.5 - frame.jitter) * frame.ratio), ivec2(0), frame.output_size - 1);
}

Surface sampled_surface(vec2 position) {
    const ivec2 corner = ivec2(floor(position - 0.5));
    const vec2 fraction = fract(position - 0.5);
    const ivec2 texels[2] = {clamp_to_render(corner), clamp_to_render(corner + 1)};
    ivec2 motion_texels[2] = texels;
    [[dont_flatten]] if (has(FLAG_OUTPUT_SIZE_MOTION)) {
        motion_texels = ivec2[](output_pixel_shown_by(texels[0]), output_pixel_shown_by(texels[1]));
    }

    vec2 motions[4];
    vec2 front_motion;
    float front_nearness = LEAST_NEARNESS;
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        const ivec2 at = pixel_of(n);
        motions[n] = read_motion(ivec2(motion_texels[at.x].x, motion_texels[at.y].y));
        const float nearness = read_nearness(ivec2(texels[at.x].x, texels[at.y].y));
        const bool nearer = nearness > front_nearness;
        front_motion = n == 0 || nearer ? motions[n] : front_motion;
        front_nearness = nearer ? nearness : front_nearness;
    }

    // Vectors that come without depth are dilated, so the game has chosen the front surface already.
    [[dont_flatten]] if (has(FLAG_NO_DEPTH)) {
        front_motion = fraction.y < 0.5 ? (fraction.x < 0.5 ? motions[0] : motions[1]) : (fraction.x < 0.5 ? motions[2] : motions[3]);
        front_nearness = 1;
    }

    vec3 sum = vec3(0);
    float split = 0;
    [[unroll]] for (uint n = 0; n < 4; ++n) {
        const vec2 sides = mix(1 - fraction, fraction, bvec2(pixel_of(n)));
        const float area = sides.x * sides.y;
        const float gap = apart(motions[n], front_motion);
        sum += (area + 1e-3) * clamp(1 - 2 * gap, 0, 1) * vec3(motions[n], 1);
        split += area * gap;
    }
    // Dilated vectors change a texel away from the edge that they belong to, so even a far sample's gap counts.
    [[dont_flatten]] if (has(FLAG_NO_DEPTH)) {
        split = 0;
        [[unroll]] for (uint n = 0; n < 4; ++n) split += apart(motions[n], front_motion);
    }
    return Surface(sum.xy / sum.z, log2(min(front_nearness, 1)), split, false);
}

