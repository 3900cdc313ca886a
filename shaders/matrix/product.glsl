// One layer applied by a workgroup to a tile of tokens in shared memory. See docs/kernels.md.
//
// Include matrix/extensions.glsl first. Besides what matrix/teams.glsl needs, the kernel declares:
//   uint rolled_count(uint); returns its argument, which it may hide from the compiler
//   constants;               what matrix/matrices.glsl or matrix/vectors.glsl needs
//   shared uvec4 tile[];     token t, group g is at base + t * token_pitch(channels) + g
//   uvec4 weights[];         in a readonly buffer, filled by pack_filter()
#include "matrix/teams.glsl"

// How the teams share a product. Any that are left over have nothing to do.
struct Split {
    uint token_teams;
    uint output_teams;
    uint input_teams;
    uint output_lanes;  // vectors: lanes of a team that share a token; 1 makes the weights uniform
    uint prefetch;      // matrices: steps by which weights are loaded ahead; divides a team's steps in a chunk. 0 unrolls those
};

// Everything but `weights` and `first_output` must be known when the pipeline is built.
struct Product {
    uint taps;           // 1 or 3. With 3 the source has a border of one token, and on matrices width is MATRIX_M
    uint inputs;
    uint chunk;          // input channels that are in the tile at a time
    uint layer_outputs;
    uint outputs;        // made by this workgroup
    bool relu;
    uint width;          // of the result, in tokens
    uint height;
    uint source;         // bases in the tile
    uint result;
    Split split;
    uint staged_weights;  // vectors: their base in the tile, if not 0
    uint weights;        // as pack_filter() returned it
    uint first_output;
};

struct TeamPlace {
    uint token;
    uint output_block;
    uint input_block;
};

TeamPlace place_team(Product p) {
    const uint rest = team_index() / p.split.token_teams;
    return TeamPlace(team_index() % p.split.token_teams, rest % p.split.output_teams,
                     p.split.input_teams > 1 ? rest / p.split.output_teams : 0);
}

bool is_busy(Product p) {
    const uint teams = p.split.token_teams * p.split.output_teams * p.split.input_teams;
    return teams == TEAMS || team_index() < teams;
}

// Each defines begin_product(), accumulate_chunk() and store_sums().
#ifdef MATRICES
#include "matrix/product_matrices.glsl"
#else
#include "matrix/product_vectors.glsl"
#endif

// Leaves the result in the tile. Teams that shared the inputs add up in turn. The barriers around it are the caller's.
void store_product(Product p) {
    const uint own_turn = place_team(p).input_block;
    [[unroll]] for (uint turn = 0; turn < p.split.input_teams; ++turn) {
        if (turn > 0) barrier();
        if (turn == own_turn && is_busy(p)) store_sums(p, turn > 0, p.relu && turn == p.split.input_teams - 1);
    }
}

// Starts the product with chunk 0. The source needs no barrier after its writes.
void accumulate(Product p, uint chunk) {
    if (chunk == 0) begin_product(p);
    barrier();
    if (is_busy(p)) accumulate_chunk(p, chunk);
}
