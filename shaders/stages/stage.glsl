// What the input stage and the reconstruction have in common. The kernel first declares:
//   const uvec2 TILE;              tokens of a workgroup
//   const uint PRODUCT_GROUPS;     what its matrix products need of the shared tile
// The maths is that of tools/train/stages.py, which explains it.

const uint TOKENS = TILE.x * TILE.y;
const uint THREADS = 4 * TOKENS;
const uvec2 TILE_QUADS = 2 * TILE;
// At native size a quad spans two render samples. The window adds one at each side.
const uint WINDOW_SAMPLES = (2 * TILE_QUADS.x + 2) * (2 * TILE_QUADS.y + 2);

layout(constant_id = 0) const uint MATRIX_SIZE = 16;
layout(constant_id = 1) const uint LANES = 64;

layout(local_size_x = THREADS) in;
layout(push_constant) uniform Push { StageConstants frame; };
layout(set = 0, binding = BIND_WEIGHTS) readonly buffer Weights { uvec4 weights[]; };
layout(set = 0, binding = BIND_EXPOSURE) uniform FrameExposure { Exposure exposure; };
layout(set = 0, binding = BIND_OLD_HISTORY) uniform sampler2D old_history;
layout(set = 1, binding = BIND_COLOUR) uniform texture2D colour_image;

// The render samples and the products take turns in it.
shared uvec4 tile[max(WINDOW_SAMPLES, PRODUCT_GROUPS)];

#include "matrix/product.glsl"

bool has(uint flag) { return (frame.flags & flag) != 0; }

uvec2 local_quad() { return uvec2(gl_LocalInvocationIndex % TILE_QUADS.x, gl_LocalInvocationIndex / TILE_QUADS.x); }
ivec2 first_quad() { return ivec2(gl_WorkGroupID.xy * TILE_QUADS); }
ivec2 last_quad() { return (frame.output_size - 1) >> 1; }
ivec2 pixel_of(uint pixel) { return ivec2(pixel & 1, pixel >> 1); }

// Where this thread's share of its token's channels starts in the tile.
uint quad_groups(uint channels) {
    const uvec2 quad = local_quad();
    const uint token = quad.y / 2 * TILE.x + quad.x / 2;
    return token * token_pitch(4 * channels) + (quad.y % 2 * 2 + quad.x % 2) * (channels / GROUP);
}

// Teams divide the tokens as finely as they can, then the outputs.
Split share_tokens(uint outputs) {
#ifdef BACKEND_COOPMAT
    const uint token_teams = min(TEAMS, TOKENS / MATRIX_SIZE);
    return Split(token_teams, min(TEAMS / token_teams, outputs / MATRIX_SIZE), 1, 1);
#else
    const uint token_teams = TOKENS / LANES;
    return Split(token_teams, min(TEAMS / token_teams, outputs / GROUP), 1, 1);
#endif
}

Product pointwise(uint inputs, uint outputs, bool relu, uint source, uint result, Split split, uint layer) {
    return Product(1, inputs, inputs, outputs, outputs, relu, TILE.x, TILE.y, source, result, split, layer, 0);
}

float luma(vec3 colour) { return 0.25 * (colour.r + colour.b) + 0.5 * colour.g; }
float lightness(vec3 colour) { return sqrt(luma(colour) + 1e-3); }
float squash(float x) { return x / (1 + abs(x)); }
float sigmoid(float x) { return 1 / (1 + exp(-x)); }

vec4 read_history(vec2 position) { return textureLod(old_history, position * frame.pixel_uv, 0); }
