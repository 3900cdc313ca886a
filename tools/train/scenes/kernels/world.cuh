// The endless world. Every candidate number names one part of one object near the camera, so that the parts can be
// generated in parallel, and again for the previous frame.

enum Scatter { NEAR_GRASS, FAR_GRASS, BUSHES, TREES, FOREST, BUILDINGS, PROPS, MOUNDS, HILLS, PLUMES, MOTES, SCATTERS };

// Scattered objects stand one to a cell of a grid. The GRID^2 cells ahead of the camera cover the view out to
// SIGHT cells, and objects grow out of the ground as they come within that distance.
#define GRID 24
#define SIGHT 14.f
#define SCATTER_PIECES 47
#define FENCE_ROWS 4
#define FENCE_SECTIONS 96
#define POSTS 24
#define STREAMS 4
#define STREAM_MEMBERS 20
#define LEADS 3

#define SCATTER_CANDIDATES (GRID * GRID * SCATTER_PIECES)
#define FENCE_CANDIDATES (FENCE_ROWS * FENCE_SECTIONS * 4)
#define POST_CANDIDATES (2 * POSTS * POST_PIECES)
#define TRAFFIC_CANDIDATES (STREAMS * STREAM_MEMBERS * ACTOR_PIECES)
static_assert(SCATTER_CANDIDATES + FENCE_CANDIDATES + POST_CANDIDATES + TRAFFIC_CANDIDATES + LEADS * ACTOR_PIECES <=
                  CANDIDATES,
              "raise CANDIDATES");

struct Layer {
    int pieces;
    float cell, share;
    float clearance;  // From the lane's edge; negative allows the lane itself.
};

DEVICE Layer layer_of(const Shot& shot, int scatter) {
    const Land& land = shot.land;
    const unsigned seed = shot.seed;
    const float grass_cell = log_uniform(seed, "grass cell", .5f, 1.1f),
                verge = chance(seed, "overgrown", .25f) ? -99.f : .2f;
    const bool outdoors = land.ceiling == 0.f;
    switch (scatter) {
    case NEAR_GRASS: return {2, grass_cell, land.grass, verge};
    case FAR_GRASS: return {2, 3.f * grass_cell, land.grass, verge + grass_cell};
    case BUSHES: return {3, log_uniform(seed, "bush cell", 1.6f, 5.f), land.bushes, 1.f};
    case TREES: return {12, uniform(seed, "tree cell", 5.f, 10.f), land.trees, 1.5f};
    case FOREST: return {2, uniform(seed, "forest cell", 12.f, 24.f), land.trees, 9.f};
    case BUILDINGS: return {11, uniform(seed, "building cell", 9.f, 20.f), land.buildings, -99.f};
    case PROPS: return {3, log_uniform(seed, "prop cell", 2.f, 5.f), land.props, .8f};
    case MOUNDS: return {1, 9.f, outdoors && land.buildings < .5f ? .4f * abundance(seed, "mounds", .5f) : 0.f, 0.f};
    case HILLS: return {1, 70.f, outdoors ? .5f * abundance(seed, "hills", .75f) : 0.f, 0.f};
    case PLUMES: return {SMOKE_PUFFS, 5.f, .12f * abundance(seed, "plumes", .3f), 0.f};
    default: return {2, log_uniform(seed, "mote cell", .6f, 1.6f), abundance(seed, "motes", .16f), -99.f};
    }
}

DEVICE Part scattered_part(const Shot& shot, const View& view, int candidate) {
    int scatter = 0, piece = candidate / (GRID * GRID);
    Layer layer;
#pragma unroll 1
    for (; scatter < SCATTERS; ++scatter, piece -= layer.pieces) {
        layer = layer_of(shot, scatter);
        if (piece < layer.pieces) break;
    }
    if (scatter == SCATTERS) return Part{};
    const Vec middle = shot.view.eye * (1.f / layer.cell) + shot.view.gaze * (.5f * SIGHT);
    const int column = int(rintf(middle.x)) - GRID / 2 + candidate % GRID,
              row = int(rintf(middle.z)) - GRID / 2 + candidate / GRID % GRID;
    const unsigned seed = hash(hash(hash(shot.seed, scatter), column), row);
    const float disorder = scatter == BUILDINGS ? .08f : .5f;
    const Vec foot = (Vec{float(column) + .5f, 0.f, float(row) + .5f} +
                      random_offset(seed, "place") * Vec{disorder, 0.f, disorder}) *
                     layer.cell;
    const float growth = clamp01((SIGHT - length((foot - view.eye) * Vec{1.f, 0.f, 1.f}) / layer.cell) * .7f);
    if (!chance(seed, "taken", layer.share) || fabsf(foot.x) < shot.land.lane + layer.clearance || growth <= 0.f)
        return Part{};

    Part part;
    switch (scatter) {
    case NEAR_GRASS:
    case FAR_GRASS: part = grass_part(shot, view, seed, piece, foot, layer.cell); break;
    case BUSHES: part = bush_part(shot, view, seed, piece, foot); break;
    case TREES: part = tree_part(shot, view, seed, piece, foot); break;
    case FOREST: part = distant_tree_part(shot, view, seed, piece, foot); break;
    case BUILDINGS: part = building_part(shot, view, seed, piece, foot, layer.cell); break;
    case PROPS: part = prop_part(shot, view, seed, piece, foot); break;
    case MOUNDS:
    case HILLS: part = hill_part(shot, seed, foot, layer.cell); break;
    case PLUMES:
        part = smoke_part(shot, view, seed, piece, foot, {.8f, uniform(seed, "rise", 1.5f, 4.f), .3f},
                          uniform(seed, "size", .5f, 1.5f));
        break;
    default: return mote_part(shot, view, hash(seed, piece), foot);
    }
    const Pose grown = {splat(0.f), {1.f, 0.f, 0.f}, {0.f, fmaxf(growth, .01f), 0.f}, {0.f, 0.f, 1.f}};
    if (part.shape != SHAPE_SPRITE) part.pose = inside(grown, part.pose);
    return part;
}

// The first of `count` places, `spacing` apart along the lane, that lie mostly where the camera looks.
DEVICE int first_along_lane(const Shot& shot, float origin, float spacing, int count) {
    return int(floorf((shot.view.eye.z - origin) / spacing + float(count) * (.3f * shot.view.gaze.z - .5f)));
}

// Which object a candidate names depends on the shot's current view alone; `view` gives the moment to pose it at.
DEVICE Part world_part(const Shot& shot, const View& view, int candidate) {
    if (candidate < SCATTER_CANDIDATES) return scattered_part(shot, view, candidate);
    candidate -= SCATTER_CANDIDATES;
    if (candidate < FENCE_CANDIDATES) {
        const int section = first_along_lane(shot, 0.f, FENCE_SECTION, FENCE_SECTIONS) + candidate % FENCE_SECTIONS,
                  rest = candidate / FENCE_SECTIONS;
        return fence_part(shot, rest % FENCE_ROWS, section, rest / FENCE_ROWS);
    }
    candidate -= FENCE_CANDIDATES;
    if (candidate < POST_CANDIDATES) {
        const int index = first_along_lane(shot, 0.f, shot.land.lamp_spacing, POSTS) + candidate % POSTS,
                  rest = candidate / POSTS;
        return post_part(shot, view, rest % 2, index, rest / 2);
    }
    candidate -= POST_CANDIDATES;
    if (candidate < TRAFFIC_CANDIDATES) {
        const int rest = candidate / STREAM_MEMBERS;
        const Stream stream = stream_at(shot, shot.view.clock, rest % STREAMS);
        const int member =
            first_along_lane(shot, stream.travelled, stream.spacing, STREAM_MEMBERS) + candidate % STREAM_MEMBERS;
        return traffic_part(shot, view, rest % STREAMS, member, rest / STREAMS);
    }
    candidate -= TRAFFIC_CANDIDATES;
    return candidate < LEADS * ACTOR_PIECES ? lead_part(shot, view, candidate % LEADS, candidate / LEADS) : Part{};
}
