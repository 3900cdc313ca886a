// One level of the way down: a convolution, written as the skip, and its 2x2 max-pool.
// When fused, the pool stays on chip and goes through the next level's 1x1 convolution and pool too.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "networks/unet/dispatch.glsl"

layout(binding = 2) restrict writeonly buffer FirstSkip { uvec4 first_skip[]; };
layout(binding = 2) restrict writeonly buffer FirstSkipBytes { uvec2 first_skip_bytes[]; };
layout(binding = 3) restrict writeonly buffer SecondSkip { uvec4 second_skip[]; };
layout(binding = 4) restrict writeonly buffer Pool { uvec4 pool[]; };

const uint POOL_BASE = WIDTH * HEIGHT * ((FIRST_OUTPUTS / GROUP) | 1);

void load_input(uvec2 origin, uint chunk) { load_source(origin, chunk); }
void stage_input() { stage_source(); }

// Writes the skip and the pool of the first (0) or second (1) layer. Levels that are pooled have even sizes.
void write_level(Product p, uvec2 origin, uint layer) {
    const uint groups = p.outputs / GROUP;
    const uint pitch = token_pitch(p.outputs);
    const uint items = p.width * p.height / 4 * groups;
    const uvec2 size = dispatch.size >> layer;
    [[unroll]] for (uint i = 0; i < rounds(items); ++i) {
        const uint item = nth_item(i);
        const uint quad = item / groups;
        const uvec2 corner = 2 * uvec2(quad % (p.width / 2), quad / (p.width / 2));
        const uvec2 at = (origin >> layer) + corner;
        if (!has_item(i, items) || any(greaterThanEqual(at, size))) {
            continue;
        }
        const uint group = p.first_output / GROUP + item % groups;
        uvec4 values[4];
        [[unroll]] for (uint j = 0; j < 4; ++j) {
            const uvec2 offset = uvec2(j % 2, j / 2);
            values[j] = tile[(corner.y * p.width + corner.x) * pitch + item % groups + (offset.y * p.width + offset.x) * pitch];
            const uint index = tensor_index(at, size.x, p.layer_outputs) + group + tensor_index(offset, size.x, p.layer_outputs);
            if (layer == 0 && BYTES) {
                first_skip_bytes[index] = group_to_bytes(values[j]);
            } else if (layer == 0) {
                first_skip[index] = values[j];
            } else {
                second_skip[index] = values[j];
            }
        }
        const uvec4 largest = group_max(values[0], values[1], values[2], values[3]);
        if (FUSED && layer == 0) {
            tile[POOL_BASE + quad * pitch + item % groups] = largest;
        } else {
            pool[tensor_index(at / 2, size.x / 2, p.layer_outputs) + group] = largest;
        }
    }
}

void finish_tile(uvec2 origin) {
    write_level(first_layer(), origin, 0);
    if (FUSED) {
        const Product second = second_layer(WIDTH / 2, HEIGHT / 2, POOL_BASE);
        multiply(second);
        write_level(second, origin, 1);
    }
}
