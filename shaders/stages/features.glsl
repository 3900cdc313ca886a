// What both input stages do around their features: find the quad's past, and hand its token to the trunk.

const float MASK_STRENGTH = 0.85;

layout(constant_id = 6) const uint EMBED_WEIGHTS = 0;

layout(set = 0, binding = BIND_TOKENS) restrict writeonly buffer Tokens { uvec4 tokens[]; };
layout(set = 0, binding = BIND_NEW_EXPOSURE) writeonly buffer NextExposure { Exposure next_exposure; };
layout(set = 0, binding = BIND_OLD_STATE) uniform sampler2D old_state;
layout(set = 0, binding = BIND_NEW_GUIDE, rgba16f) writeonly uniform image2D new_guide;
layout(set = 1, binding = BIND_MASK) uniform texture2D mask_image;

float fourth_channel(vec3 working, float alpha) { return lightness(working); }
float sample_lightness(vec4 working) { return working.w; }
void note_clipping() { next_exposure.over_white = 1; }

float read_mask(vec2 position) {
    if (!has(FLAG_MASK)) return 0;
    const float mask = texelFetch(mask_image, frame.mask_origin + clamp_to_render(ivec2(floor(position))), 0).x;
    return mask > 0 ? min(mask, 1 - float(frame.flags >> MASK_CUT_BIT) / 255) : 0;
}

// As the guide will hold it; an image store might round another way.
vec2 round_to_half(vec2 value) { return unpackHalf2x16(packHalf2x16(value)); }

struct Past {
    vec2 motion;
    vec2 was;  // where the quad's centre was, in output pixels
    bool valid;
    float trust;
    vec3 guide;  // motion and depth there
    vec4 state;
};

// Also writes the quad's guide.
Past follow(ivec2 quad, Surface surface, float mask) {
    Past past;
    past.motion = round_to_half(surface.motion);
    past.was = vec2(2 * quad + 1) + past.motion;
    past.valid = exposure.reset == 0 && all(greaterThan(past.was, vec2(0))) &&
                 all(lessThan(past.was, vec2(frame.output_size) + 0.5));
    past.trust = past.valid ? 1 - MASK_STRENGTH * mask : 0;
    if (quad == own_quad()) imageStore(new_guide, quad, vec4(past.motion, round_to_half(vec2(surface.depth, past.trust))));
    // Without a previous frame the guide holds anything, NaN included. The other images have no such values.
    const vec3 stored = textureLod(old_guide, past.was * frame.guide_uv, 0).xyz;
    past.guide = past.valid ? stored : vec3(past.motion, surface.depth);
    past.state = float(past.valid) * textureLod(old_state, past.was * frame.guide_uv, 0);
    return past;
}

// How the colour of the middle sample differs from what the history expects, how far the mean of the history is outside
// the window's range, how much the warp blurs, and how the samples' motions differ.
vec4 doubts(Contrast contrast, vec3 error, vec3 mean, Past past, Surface surface) {
    const vec3 outside = abs(mean - clamp(mean, contrast.range.low.rgb, contrast.range.high.rgb));
    const float gain = past.valid ? contrast.gain * 0.5 / contrast.middle : 0;  // for differences before the square root
    const vec2 blur = fract(past.motion) * (1 - fract(past.motion));
    return vec4(3 * squash(gain * (abs(error.r - error.g) + abs(error.b - error.g))),
                4 * squash(gain * (outside.r + outside.g + outside.b)), 4 * (blur.x + blur.y) - 1,
                3 * squash(surface.split));
}

// Whether something nearer was here, or something that moved otherwise.
vec2 uncovered(Past past, Surface surface) {
    return vec2(2 * squash(4 * (past.guide.z - surface.depth)), 3 * squash(apart(past.guide.xy, past.motion)));
}

const uint CHUNK_GROUPS = EMBED_CHUNK / GROUP;

void share_chunk(uvec4 first, uvec4 second) {
    barrier();
    tile[quad_groups(EMBED_CHUNK)] = first;
    tile[quad_groups(EMBED_CHUNK) + 1] = second;
}

Layer embed_layer(uint features) {
    const uint chunk = 4 * EMBED_CHUNK;
    return Layer(4 * features, chunk, TOKEN_CHANNELS, false, EMBED_WEIGHTS, 0, TOKENS * token_pitch(chunk));
}

void embed_chunk(uint features, uint chunk, uvec4 first, uvec4 second) {
    share_chunk(first, second);
    accumulate(embed_layer(features), chunk);
}

void write_token(uint features) {
    const Layer embed = embed_layer(features);
    finish(embed);
    barrier();
    const uint groups = TOKEN_CHANNELS / GROUP;
    const uint token = gl_LocalInvocationIndex / groups;
    const uint group = gl_LocalInvocationIndex % groups;
    if (token < TOKENS) {
        tokens[token_index(token) * groups + group] = tile[embed.result + token * token_pitch(TOKEN_CHANNELS) + group];
    }
}
