// One or two 1x1 convolutions. With UPSAMPLE their input is the source, which is the level below, upsampled plus the skip.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "networks/unet/dispatch.glsl"

layout(binding = 2) restrict readonly buffer Skip { uvec4 skip[]; };
layout(binding = 4) restrict writeonly buffer Result { uvec4 result[]; };
layout(binding = 4) restrict writeonly buffer ResultBytes { uvec2 result_bytes[]; };

// An item is one group of the 2x2 tokens above one token of the source. It loads those four of the skip, then the
// source token's 3x3 neighbourhood. Items outside the level repeat those at its edge.
const uint QUAD_ITEMS = WIDTH * HEIGHT / 4 * CHUNK_GROUPS;
const uint QUAD_LOADS = 4 + 9;

uvec2 item_quad(uint item) { return uvec2(item / CHUNK_GROUPS % (WIDTH / 2), item / CHUNK_GROUPS / (WIDTH / 2)); }

void load_quads(uvec2 origin, uint chunk) {
    const uvec2 source_size = dispatch.size / 2;
    [[unroll]] for (uint i = 0; i < rounds(QUAD_ITEMS); ++i) {
        if (!has_item(i, QUAD_ITEMS)) {
            continue;
        }
        const uint group = chunk * CHUNK_GROUPS + nth_item(i) % CHUNK_GROUPS;
        const uvec2 centre = min(origin / 2 + item_quad(nth_item(i)), source_size - 1);
        const uvec2 around[3] = {max(centre, 1) - 1, centre, min(centre + 1, source_size - 1)};
        [[unroll]] for (uint j = 0; j < 4; ++j) {
            loaded[i * QUAD_LOADS + j] = skip[tensor_index(2 * centre + uvec2(j % 2, j / 2), dispatch.size.x, INPUTS) + group];
        }
        [[unroll]] for (uint j = 0; j < 9; ++j) {
            const uvec2 at = uvec2(around[j % 3].x, around[j / 3].y);
            loaded[i * QUAD_LOADS + 4 + j] = source[tensor_index(at, source_size.x, INPUTS) + group];
        }
    }
}

Pair quarter_way(uint near, uint far) { return fma(unpack_pair(far), Pair(0.25), unpack_pair(near) * Pair(0.75)); }
uint upsampled(Pair near, Pair far, uint skipped) { return pack_pair(fma(far, Pair(0.25), fma(near, Pair(0.75), unpack_pair(skipped)))); }

// One pair of channels of the neighbourhood's row y, a quarter of the way from its centre to column x.
Pair blend_row(uint round, uint x, uint y, uint pair) {
    const uint row = round * QUAD_LOADS + 4 + 3 * y;
    return quarter_way(loaded[row + 1][pair], loaded[row + x][pair]);
}

void stage_quads() {
    [[unroll]] for (uint i = 0; i < rounds(QUAD_ITEMS); ++i) {
        if (!has_item(i, QUAD_ITEMS)) {
            continue;
        }
        [[unroll]] for (uint j = 0; j < 4; ++j) {
            const uvec2 offset = uvec2(j % 2, j / 2);
            uvec4 sum = loaded[i * QUAD_LOADS + j];
            [[unroll]] for (uint pair = 0; pair < 4; ++pair) {
                sum[pair] = upsampled(blend_row(i, 2 * offset.x, 1, pair), blend_row(i, 2 * offset.x, 2 * offset.y, pair), sum[pair]);
            }
            const uvec2 token = 2 * item_quad(nth_item(i)) + offset;
            tile[(token.y * WIDTH + token.x) * token_pitch(CHUNK) + nth_item(i) % CHUNK_GROUPS] = sum;
        }
    }
}

// The same result from more loads, of which a thread holds only five at a time.
uvec3 awaited;  // the tile's origin, and the chunk

void stage_tokens() {
    const uvec2 source_size = dispatch.size / 2;
    [[dont_unroll]] for (uint item = gl_LocalInvocationIndex; item < SOURCE_ITEMS; item += THREADS) {
        const uint token = item / CHUNK_GROUPS;
        const uint group = awaited.z * CHUNK_GROUPS + item % CHUNK_GROUPS;
        const uvec2 at = min(awaited.xy + uvec2(token % WIDTH, token / WIDTH), dispatch.size - 1);
        const uvec2 near = at / 2;
        const uvec2 far = min(max(near + 2 * (at % 2), 1) - 1, source_size - 1);
        uvec4 around[4];
        [[unroll]] for (uint j = 0; j < 4; ++j) {
            around[j] = source[tensor_index(mix(near, far, bvec2(j % 2, j / 2)), source_size.x, INPUTS) + group];
        }
        uvec4 sum = skip[tensor_index(at, dispatch.size.x, INPUTS) + group];
        [[unroll]] for (uint i = 0; i < 4; ++i) {
            sum[i] = upsampled(quarter_way(around[0][i], around[1][i]), quarter_way(around[2][i], around[3][i]), sum[i]);
        }
        tile[token * token_pitch(CHUNK) + item % CHUNK_GROUPS] = sum;
    }
}

void load_input(uvec2 origin, uint chunk) {
    if (BY_TOKEN) {
        awaited = uvec3(origin, chunk);
    } else if (UPSAMPLE) {
        load_quads(origin, chunk);
    } else {
        load_source(origin, chunk);
    }
}

void stage_input() {
    if (BY_TOKEN) {
        stage_tokens();
    } else if (UPSAMPLE) {
        stage_quads();
    } else {
        stage_source();
    }
}

void write_result(Product p, uvec2 origin) {
    const uint groups = p.outputs / GROUP;
    const uint items = WIDTH * HEIGHT * groups;
    [[unroll]] for (uint i = 0; i < rounds(items); ++i) {
        const uint token = nth_item(i) / groups;
        const uint group = nth_item(i) % groups;
        const uvec2 at = origin + uvec2(token % WIDTH, token / WIDTH);
        if (has_item(i, items) && all(lessThan(at, dispatch.size))) {
            const uint index = tensor_index(at, dispatch.size.x, p.layer_outputs) + p.first_output / GROUP + group;
            const uvec4 values = tile[token * token_pitch(p.outputs) + group];
            if (BYTES) {
                result_bytes[index] = group_to_bytes(values);
            } else {
                result[index] = values;
            }
        }
    }
}

void finish_tile(uvec2 origin) {
    if (FUSED) {
        multiply(second_layer(WIDTH, HEIGHT, 0));
        write_result(second_layer(WIDTH, HEIGHT, 0), origin);
    } else {
        write_result(first_layer(), origin);
    }
}
