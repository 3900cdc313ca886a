// Stands in for shaders/networks/transformer/fragments.glsl, so that a driver with any subgroup size can test the kernels that
// use it. Lanes meet in shared memory.

shared uvec4 shown[2][THREADS];

uint fragment_lane() { return gl_LocalInvocationIndex % 32; }
uint fragment_subgroup() { return gl_LocalInvocationIndex / 32; }

bool may_run_on_fragments() { return true; }

#define FOR_FRAGMENTS(index, count) for (uint index = 0; index < rolled(count); ++index)
#define SumFragment uvec4

uvec4 as_sum(uvec4 words) { return words; }
uvec4 words_of(uvec4 sum) { return sum; }

uvec4 add_product(uvec4 left, uvec4 right, uvec4 sum) {
    barrier();
    shown[0][gl_LocalInvocationIndex] = left;
    shown[1][gl_LocalInvocationIndex] = right;
    barrier();
    for (uint word = 0; word < rolled(4); ++word) {
        vec2 total = unpackHalf2x16(sum[word]);
        for (uint term = 0; term < rolled(8); ++term) {
            const uint row_lane = gl_LocalInvocationIndex / 4 * 4 + term % 4;
            const uint column_lane = fragment_subgroup() * 32 + fragment_lane() % 4 * 8 + term % 4;
            const vec2 row = unpackHalf2x16(shown[0][row_lane][word % 2 + term / 4 * 2]);
            const uint column_word = word / 2 * 2 + term / 4;
            total += vec2(dot(row, unpackHalf2x16(shown[1][column_lane][column_word])),
                          dot(row, unpackHalf2x16(shown[1][column_lane + 4][column_word])));
        }
        sum[word] = pack_pair(Pair(total));
    }
    return sum;
}

uint neighbours(uint word, uint bit) {
    barrier();
    shown[0][gl_LocalInvocationIndex].x = word;
    barrier();
    return shown[0][gl_LocalInvocationIndex ^ bit].x;
}
