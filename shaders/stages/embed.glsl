// What both input stages do around their features: write the quad's guide, and hand its token to the trunk.

#include "stages/layers.glsl"

layout(set = 0, binding = BIND_TOKENS) restrict writeonly buffer Tokens { uvec4 tokens[]; };
layout(set = 0, binding = BIND_NEW_EXPOSURE) writeonly buffer NextExposure { Exposure next_exposure; };
layout(set = 0, binding = BIND_NEW_GUIDE, rgba16f) writeonly uniform image2D new_guide;

float fourth_channel(vec3 working, float alpha) { return lightness(working); }
float sample_lightness(vec4 working) { return working.w; }
void note_clipping() { next_exposure.over_white = 1; }

void write_guide(ivec2 quad, Surface surface, Past past) {
    if (quad == own_quad()) imageStore(new_guide, quad, vec4(past.motion, round_to_half(vec2(surface.depth, past.trust))));
}

Layer embed_layer(uint features) {
    return Layer(4 * features, TOKEN_CHUNK, EMBEDDED_CHANNELS, false, EMBED_WEIGHTS, 0, TOKENS * token_pitch(TOKEN_CHUNK));
}

void write_token(Layer embed) {
    finish(embed);
    barrier();
    const uint groups = EMBEDDED_CHANNELS / GROUP;
    [[unroll]] for (uint done = 0; done < TOKENS * groups; done += THREADS) {
        const uint token = (done + gl_LocalInvocationIndex) / groups;
        const uint group = gl_LocalInvocationIndex % groups;
        if (token < TOKENS) {
            tokens[token_index(token) * groups + group] = tile[embed.result + token * token_pitch(EMBEDDED_CHANNELS) + group];
        }
    }
}
