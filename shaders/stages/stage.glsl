// What the input stage and the reconstruction have in common. Their maths is that of tools/train/stages.py and
// lite_stages.py, which explain it.
#extension GL_EXT_samplerless_texture_functions : require

#include "matrix/extensions.glsl"
#include "stages/interface.h"

layout(constant_id = 1) const uint LANES = 32;  // of a subgroup: exactly on matrices, else at least
#ifdef MATRICES
layout(constant_id = 0) const uint MATRIX_K = 16;
layout(constant_id = 2) const uint MATRIX_M = 16;
layout(constant_id = 3) const uint MATRIX_N = 16;
const uint TILE_ROWS = MATRIX_TILE_HEIGHT;
layout(local_size_x = 4 * TILE_WIDTH * TILE_ROWS) in;
#else
layout(constant_id = 2) const uint TILE_ROWS = 4;
layout(local_size_x_id = 3) in;
layout(constant_id = 4) const uint LANE_TOKENS = 1;
#endif

const uint TOKENS = TILE_WIDTH * TILE_ROWS;
const uint THREADS = 4 * TOKENS;

layout(constant_id = 5) const bool DENSE = true;

// The shared tile is used in turn for the render samples, with the windows' border and padded rows, for the layers'
// tokens, and for finished pixels. Its size decides how many workgroups run at once.
const uint SAMPLE_COLUMNS = DENSE ? 4 * TILE_WIDTH + 4 : 3 * TILE_WIDTH + 4;
const uint SAMPLE_ROWS = DENSE ? 4 * TILE_ROWS + 2 : (4 * TILE_ROWS - 2) * 68 / 100 + 4;  // by DENSE_STEP
const uint SAMPLE_VECTORS = SAMPLE_COLUMNS * SAMPLE_ROWS;
const uint TOKEN_VECTORS = 14 * TOKENS;

layout(push_constant) uniform Push { StageConstants frame; };
layout(set = 0, binding = BIND_WEIGHTS) restrict readonly buffer Weights { uvec4 weights[]; };
layout(set = 0, binding = BIND_EXPOSURE) uniform FrameExposure { Exposure exposure; };
layout(set = 0, binding = BIND_OLD_HISTORY) uniform sampler2D old_history;
layout(set = 1, binding = BIND_COLOUR) uniform texture2D colour_image;

shared uvec4 tile[SAMPLE_VECTORS > TOKEN_VECTORS ? SAMPLE_VECTORS : TOKEN_VECTORS];

#include "stages/layers.glsl"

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

// Of one of the workgroup's tokens, in the trunk's tensors.
uint token_index(uint token) {
    const ivec2 at = first_token() + local_token(token);
    return at.y * frame.token_columns + at.x;
}

// Where this thread's share of its token starts in the tile, if each quad has this many channels.
uint quad_groups(uint channels) {
    return gl_LocalInvocationIndex / 4 * token_pitch(4 * channels) + gl_LocalInvocationIndex % 4 * (channels / GROUP);
}

float luma(vec3 colour) { return 0.25 * (colour.r + colour.b) + 0.5 * colour.g; }
float lightness(vec3 colour) { return sqrt(luma(colour) + 1e-3); }
float squash(float x) { return x / (1 + abs(x)); }
float sigmoid(float x) { return 1 / (1 + exp2(-x)); }  // in base 2

vec4 read_history(vec2 position) { return textureLod(old_history, position * frame.pixel_uv, 0); }
