// What the stages' kernels have in common. Their maths is that of tools/train/stages.py and its siblings, which
// explain it.
#extension GL_EXT_samplerless_texture_functions : require

#include "matrix/extensions.glsl"
#include "stages/interface.h"

// As in StageShape.
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint TILE_ROWS = 4;
layout(constant_id = 2) const uint LANES = 32;
layout(constant_id = 3) const uint LANE_TOKENS = 1;
layout(constant_id = 4) const uint MATRIX_M = 16;
layout(constant_id = 5) const uint MATRIX_N = 16;
layout(constant_id = 6) const uint MATRIX_K = 16;
layout(constant_id = 7) const bool DENSE = true;
layout(constant_id = 8) const bool UPSCALE_ALPHA = false;
layout(constant_id = 9) const uint EMBEDDED_CHANNELS = TOKEN_CHANNELS;
layout(constant_id = 10) const bool LOOKS_AGAIN = false;
layout(constant_id = 11) const bool STATE_IN_GUIDE = false;
layout(constant_id = 12) const uint MOST_KEEP = ANY_KEEP;
layout(constant_id = 13) const bool FREE_SWIZZLES = false;
layout(constant_id = 14) const uint EMBED_WEIGHTS = 0;
layout(constant_id = 15) const uint HIDDEN_WEIGHTS = 0;
layout(constant_id = 16) const uint HEAD_WEIGHTS = 0;

const uint TOKENS = TILE_WIDTH * TILE_ROWS;
const uint THREADS = 4 * TOKENS;

// The shared tile is used in turn for the render samples, with the windows' border and padded rows, for the layers'
// tokens, and for finished pixels. Its size decides how many workgroups run at once.
const uint SAMPLE_COLUMNS = DENSE ? 4 * TILE_WIDTH + 4 : 3 * TILE_WIDTH + 4;
const uint SAMPLE_ROWS = DENSE ? 4 * TILE_ROWS + 2 : (4 * TILE_ROWS - 2) * 68 / 100 + 4;  // by DENSE_STEP
const uint SAMPLE_VECTORS = SAMPLE_COLUMNS * SAMPLE_ROWS;
#ifdef INPUT_STAGE
const uint TOKEN_VECTORS = (10 + EMBEDDED_CHANNELS / GROUP) * TOKENS;
#else
const uint TOKEN_VECTORS = 17 * TOKENS;
#endif

layout(push_constant) uniform Push { StageConstants frame; };
layout(set = 0, binding = BIND_WEIGHTS) restrict readonly buffer Weights { uvec4 weights[]; };
layout(set = 0, binding = BIND_EXPOSURE) uniform FrameExposure { Exposure exposure; };
layout(set = 0, binding = BIND_OLD_HISTORY) uniform sampler2D old_history;
layout(set = 1, binding = BIND_COLOUR) uniform texture2D colour_image;

#ifndef VECTORS_BESIDE_SAMPLES
#define VECTORS_BESIDE_SAMPLES 0
#endif
const uint BUSY_VECTORS = SAMPLE_VECTORS + VECTORS_BESIDE_SAMPLES;
shared uvec4 tile[BUSY_VECTORS > TOKEN_VECTORS ? BUSY_VECTORS : TOKEN_VECTORS];

bool has(uint flag) { return (frame.flags & flag) != 0; }

ivec2 pixel_of(uint pixel) { return ivec2(pixel & 1, pixel >> 1); }
ivec2 local_token(uint token) { return ivec2(token % TILE_WIDTH, token / TILE_WIDTH); }
// Four neighbouring threads make a token: texture units serve four at a time, and like them close together.
ivec2 local_quad(uint thread) { return 2 * local_token(thread / 4) + pixel_of(thread % 4); }
ivec2 tile_size() { return ivec2(TILE_WIDTH, TILE_ROWS); }
ivec2 first_token() { return ivec2(gl_WorkGroupID.xy) * tile_size(); }
ivec2 first_quad() { return 2 * first_token(); }
ivec2 last_quad() { return (frame.output_size - 1) >> 1; }
ivec2 own_quad() { return first_quad() + local_quad(gl_LocalInvocationIndex); }
// The trunk's grid is padded; quads beyond the picture repeat the last one.
ivec2 quad_in_picture() { return min(own_quad(), last_quad()); }

// As in engine/base/tiling.hpp.
ivec2 token_grid() { return (frame.output_size + 127 >> 7) * 32; }

// Of one of the workgroup's tokens, in the trunk's tensors.
uint token_index(uint token) {
    const ivec2 at = first_token() + local_token(token);
    return at.y * token_grid().x + at.x;
}

// Where this thread's share of its token starts in the tile, if each quad has this many channels.
uint quad_groups(uint channels) {
    return gl_LocalInvocationIndex / 4 * token_pitch(4 * channels) + gl_LocalInvocationIndex % 4 * (channels / GROUP);
}

// Features and the blend's weights are halves where the GPU has them, mostly one for each of a quad's pixels. Colours
// and positions are not: a half holds a highlight of 100 only to 5%, and no fraction of a pixel from 1,024 up.
#ifdef HALVES
#define Real float16_t
#define Four f16vec4
#else
#define Real float
#define Four vec4
#endif

uvec4 pack_group(Four first, Four second) {
    return uvec4(pack_pair(first.xy), pack_pair(first.zw), pack_pair(second.xy), pack_pair(second.zw));
}
Four unpack_four(uvec2 bits) { return Four(unpack_pair(bits.x), unpack_pair(bits.y)); }

float luma(vec3 colour) { return 0.25 * (colour.r + colour.b) + 0.5 * colour.g; }
float lightness(vec3 colour) { return sqrt(luma(colour) + 1e-3); }
float largest(vec3 colour) { return max(colour.r, max(colour.g, colour.b)); }
float squash(float x) { return x / (1 + abs(x)); }
Four squash(Four x) { return x / (Real(1) + abs(x)); }
float sigmoid(float x) { return 1 / (1 + exp2(-x)); }  // in base 2
Four sigmoid(Four x) { return Real(1) / (Real(1) + Four(power_of_two(-x.xy), power_of_two(-x.zw))); }

#include "stages/state.glsl"

vec4 read_history(vec2 position) { return textureLod(old_history, position * frame.pixel_uv, 0); }
