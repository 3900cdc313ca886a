// One or two 1x1 convolutions. With UPSAMPLE their input is the source, which is the level below, upsampled plus the skip.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "unet/dispatch.glsl"

layout(binding = 2) restrict readonly buffer Skip { uvec4 skip[]; };
layout(binding = 4) restrict writeonly buffer Result { uvec4 result[]; };

Pair quarter_towards(Pair near, Pair far) { return fma(far, Pair(0.25), near * Pair(0.75)); }

// A lane makes one group of the 2x2 tokens above one token of the source, from that token's 3x3 neighbourhood.
// Tokens outside the level repeat those at its edge.
void stage_upsampled(uint first_group) {
    const uint groups = CHUNK / GROUP;
    const uint items = WIDTH * HEIGHT / 4 * groups;
    const uvec2 source_size = dispatch.size / 2;
    [[unroll]] for (uint i = 0; i < rounds(items); ++i) {
        const uint item = i * THREADS + gl_LocalInvocationIndex;
        if ((i + 1) * THREADS > items && item >= items) {
            continue;
        }
        const uint group = first_group + item % groups;
        const uvec2 quad = uvec2(item / groups % (WIDTH / 2), item / groups / (WIDTH / 2));
        const uvec2 centre = min(tile_origin() / 2 + quad, source_size - 1);
        const uvec2 around[3] = {max(centre, 1) - 1, centre, min(centre + 1, source_size - 1)};

        uvec4 values[4];
        [[unroll]] for (uint j = 0; j < 4; ++j) {
            values[j] = skip[tensor_index(2 * centre + uvec2(j % 2, j / 2), dispatch.size.x, INPUTS) + group];
        }
        uvec4 below[3][3];
        [[unroll]] for (uint j = 0; j < 9; ++j) {
            below[j / 3][j % 3] = source[tensor_index(uvec2(around[j % 3].x, around[j / 3].y), source_size.x, INPUTS) + group];
        }
        [[unroll]] for (uint j = 0; j < 4; ++j) {
            const uint x = j % 2;
            const uint y = j / 2;
            [[unroll]] for (uint k = 0; k < 4; ++k) {
                const Pair near = quarter_towards(unpack_pair(below[1][1][k]), unpack_pair(below[1][2 * x][k]));
                const Pair far = quarter_towards(unpack_pair(below[2 * y][1][k]), unpack_pair(below[2 * y][2 * x][k]));
                values[j][k] = pack_pair(fma(far, Pair(0.25), fma(near, Pair(0.75), unpack_pair(values[j][k]))));
            }
            tile[((2 * quad.y + y) * WIDTH + 2 * quad.x + x) * token_pitch(CHUNK) + item % groups] = values[j];
        }
    }
}

void stage_chunk(uint first_group) {
    if (UPSAMPLE) {
        stage_upsampled(first_group);
    } else {
        stage_source(first_group);
    }
}

void write_result(Product p) {
    const uint groups = p.outputs / GROUP;
    const uint items = WIDTH * HEIGHT * groups;
    [[unroll]] for (uint i = 0; i < rounds(items); ++i) {
        const uint item = i * THREADS + gl_LocalInvocationIndex;
        const uint token = item / groups;
        const uvec2 at = tile_origin() + uvec2(token % WIDTH, token / WIDTH);
        if (item < items && all(lessThan(at, dispatch.size))) {
            result[tensor_index(at, dispatch.size.x, p.layer_outputs) + p.first_output / GROUP + item % groups] =
                tile[token * token_pitch(p.outputs) + item % groups];
        }
    }
}

void main() {
    const Product first = accumulate_first_layer();
    if (FUSED) {
        const Product second = second_layer(WIDTH, HEIGHT, 0);
        finish_product(first);
        multiply(second);
        write_result(second);
    } else {
        finish_product(first);
        write_result(first);
    }
}
