// Prepares parts for tracing, and finds the screen tiles that they or their shadows touch.

#define SHADOW_DISTANCE 60.f

// One row of a pose's inverse, and the eye's coordinate along it.
struct alignas(16) Row {
    Vec axis;
    float eye;
};

// Window rectangle and depth range.
struct alignas(16) Bounds {
    float left, top, right, bottom, nearest, farthest;
};

// Positions are relative to the eye of their own frame.
struct alignas(16) Placed {
    Row rows[3];
    Bounds body, shade;
    Part part;
    Pose previous;
    float previous_ripple_phase;
    Vec sweep;  // Half of the shadow's run to the ground.
    Vec sun;    // Direction to the sun, in the part's own space.
};

#define MAX_SOLIDS 224
#define MAX_CASTERS 96
#define MAX_SPRITES 60

// Slots in the frame's table of placed parts, nearest first.
struct Tile {
    unsigned short solid_count, caster_count, sprite_count;
    unsigned short solids[MAX_SOLIDS], casters[MAX_CASTERS], sprites[MAX_SPRITES];
};

// Half the extent along `direction` of a pose that is swept from -sweep to +sweep.
DEVICE float extent(const Pose& pose, Vec sweep, Vec direction) {
    return fabsf(dot(pose.x, direction)) + fabsf(dot(pose.y, direction)) + fabsf(dot(pose.z, direction)) +
           fabsf(dot(sweep, direction));
}

// Whether a swept box may meet the pyramid of rays within (half_width, half_height) pixels of window position (x, y).
DEVICE bool may_touch(const Shot& shot, const Pose& pose, Vec sweep, float x, float y, float half_width,
                      float half_height) {
    const View& view = shot.view;
    const Vec centre = pose.centre + sweep, ray = ray_through(shot.lens, view, x, y);
    const float farthest = dot(centre, view.forward) + extent(pose, sweep, view.forward);
    if (farthest < NEAREST_DEPTH) return false;
    const Vec across = view.right * (half_width / shot.lens.focal), along = view.down * (half_height / shot.lens.focal);
#pragma unroll
    for (int edge = 0; edge < 6; ++edge) {
        // A plane through the central ray and one edge direction separates the two if the box is clear of it at every
        // depth.
        const Vec normal = cross(ray, edge == 0   ? view.right
                                      : edge == 1 ? view.down
                                      : edge == 2 ? pose.x
                                      : edge == 3 ? pose.y
                                      : edge == 4 ? pose.z
                                                  : sweep);
        const float slope = fabsf(dot(normal, across)) + fabsf(dot(normal, along));
        const Vec outward = normal * (dot(normal, centre) < 0.f ? -1.f : 1.f) - view.forward * slope;
        if (dot(outward, centre) > 1.001f * extent(pose, sweep, outward)) return false;
    }
    return true;
}

DEVICE Bounds bounds_of(const Shot& shot, const Pose& pose, Vec sweep) {
    const Vec centre = pose.centre + sweep;
    const float depth = dot(centre, shot.view.forward), reach = extent(pose, sweep, shot.view.forward);
    if (depth - reach < .02f) return {-1e9f, -1e9f, 1e9f, 1e9f, depth - reach, depth + reach};
    Bounds bounds = {1e9f, 1e9f, -1e9f, -1e9f, depth - reach, depth + reach};
#pragma unroll 1
    for (int corner = 0; corner < 16; ++corner) {
        const Vec local = {corner & 1 ? 1.f : -1.f, corner & 2 ? 1.f : -1.f, corner & 4 ? 1.f : -1.f};
        const Vec point = project(shot.lens, shot.view, to_world(pose, local) + sweep * (corner & 8 ? 2.f : 0.f));
        bounds = {fminf(bounds.left, point.x),
                  fminf(bounds.top, point.y),
                  fmaxf(bounds.right, point.x),
                  fmaxf(bounds.bottom, point.y),
                  bounds.nearest,
                  bounds.farthest};
    }
    return bounds;
}

// The part as seen from `view`: relative to the eye, and with a card's third axis a sliver along its normal.
DEVICE Part relative_part(const Shot& shot, const View& view, int candidate) {
    Part part = world_part(shot, view, candidate);
    part.pose.centre = part.pose.centre - view.eye;
    if (part.shape == SHAPE_CARD || part.shape == SHAPE_SPRITE)
        part.pose.z = unit(cross(part.pose.x, part.pose.y)) * 1e-3f;
    return part;
}

// Whether a part is wide enough, for its distance, to be worth a shadow test.
DEVICE bool shadow_matters(const Part& part) {
    const float x = length(part.pose.x), y = length(part.pose.y), z = length(part.pose.z);
    const float middle = fmaxf(fminf(x, y), fminf(fmaxf(x, y), z)), distance = length(part.pose.centre);
    return part.casts_shadow && middle > .003f * distance && distance < SHADOW_DISTANCE + 2.f * y;
}

DEVICE Vec shadow_sweep(const Shot& shot, const Pose& pose) {
    const float top = pose.centre.y + shot.view.eye.y + extent(pose, splat(0.f), {0.f, 1.f, 0.f});
    return shot.light.sun_direction * (-.5f * fmaxf(top, 0.f) / shot.light.sun_direction.y);
}

// Jittered samples lie up to half a render pixel outside the window.
DEVICE float window_margin(const Shot& shot) {
    return .5f * fmaxf(shot.lens.width / float(shot.render_width), shot.lens.height / float(shot.render_height));
}

DEVICE bool in_window(const Shot& shot, const Pose& pose, Vec sweep) {
    const float x = .5f * shot.lens.width, y = .5f * shot.lens.height;
    return may_touch(shot, pose, sweep, x, y, x + window_margin(shot), y + window_margin(shot));
}

DEVICE Vec to_local(const Placed& placed, Vec direction) {
    return {dot(placed.rows[0].axis, direction), dot(placed.rows[1].axis, direction),
            dot(placed.rows[2].axis, direction)};
}

// Completes `placed` from its part.
DEVICE void place(const Shot& shot, Placed& placed) {
    const Pose pose = placed.part.pose;
    const float volume = dot(pose.x, cross(pose.y, pose.z)), scale = 1.f / (fabsf(volume) < 1e-20f ? 1e-20f : volume);
    const Vec inverse[3] = {cross(pose.y, pose.z) * scale, cross(pose.z, pose.x) * scale,
                            cross(pose.x, pose.y) * scale};
    for (int i = 0; i < 3; ++i) placed.rows[i] = {inverse[i], -dot(inverse[i], pose.centre)};
    placed.sweep = shadow_sweep(shot, pose);
    placed.sun = to_local(placed, shot.light.sun_direction);
    placed.body = bounds_of(shot, pose, splat(0.f));
    placed.shade = bounds_of(shot, pose, placed.sweep);
    if (!shadow_matters(placed.part) || placed.shade.nearest > SHADOW_DISTANCE)
        placed.shade = {2e9f, 2e9f, -2e9f, -2e9f, 0.f, 0.f};
}

DEVICE bool overlaps(const Bounds& bounds, float x, float y, float half) {
    return (bounds.left <= x + half) & (bounds.right >= x - half) & (bounds.top <= y + half) &
           (bounds.bottom >= y - half);
}

// A full list drops its farthest parts.
DEVICE void fill_tile(const Shot& shot, const Placed* parts, int column, int row, Tile& tile) {
    const float x = (float(column) + .5f) * TILE, y = (float(row) + .5f) * TILE;
    const bool on_border = column == 0 || row == 0 || x + TILE > shot.lens.width || y + TILE > shot.lens.height;
    const float half = .5f * TILE + (on_border ? window_margin(shot) : 0.f) + .05f;
    int solids = 0, casters = 0, sprites = 0;
    for (int slot = 0; slot < SLOTS && parts[slot].part.shape != SHAPE_NONE; ++slot) {
        const Placed& placed = parts[slot];
        if (overlaps(placed.body, x, y, half) && may_touch(shot, placed.part.pose, splat(0.f), x, y, half, half)) {
            if (placed.part.shape != SHAPE_SPRITE && solids < MAX_SOLIDS) tile.solids[solids++] = (unsigned short)slot;
            if (placed.part.shape == SHAPE_SPRITE && sprites < MAX_SPRITES)
                tile.sprites[sprites++] = (unsigned short)slot;
        }
        if (casters < MAX_CASTERS && overlaps(placed.shade, x, y, half) &&
            may_touch(shot, placed.part.pose, placed.sweep, x, y, half, half))
            tile.casters[casters++] = (unsigned short)slot;
    }
    tile.solid_count = (unsigned short)solids;
    tile.caster_count = (unsigned short)casters;
    tile.sprite_count = (unsigned short)sprites;
}
