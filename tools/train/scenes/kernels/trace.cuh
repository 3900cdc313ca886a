// Finds what one sample sees, and how much of the sun reaches it.

#define SKY_DEPTH 3000.f

// Surfaces that are not parts.
enum { HIT_SKY = -1, HIT_GROUND = -2, HIT_CEILING = -3, HIT_DECAL = -4 };

// The chance in one sample. A reference's are exact: they have the mean of all noise.
struct Draw {
    bool exact;
    float threshold;  // Of a dither, from 0 to 1.
    unsigned seed;
};

// What the samples of one pixel share.
struct Stage {
    const Shot& shot;
    const Placed* parts;
    const Tile& tile;
    const unsigned* bank;
    Draw draw;
};

struct Hit {
    float depth;
    int slot;
};

struct Span {
    float enter, leave;  // Empty if enter >= leave.
};

DEVICE Vec local_eye(const Placed& placed) {
    return {placed.rows[0].eye, placed.rows[1].eye, placed.rows[2].eye};
}

DEVICE Span clip_to_slab(Span span, float origin, float direction) {
    const float inverse = 1.f / nonzero(direction), middle = -origin * inverse;
    return {fmaxf(span.enter, middle - fabsf(inverse)), fminf(span.leave, middle + fabsf(inverse))};
}

// Where a line runs inside a unit box, ball or rod.
DEVICE Span span_inside(int shape, Vec origin, Vec direction) {
    Span span = clip_to_slab({-1e9f, 1e9f}, origin.y, direction.y);
    if (shape == SHAPE_BOX) return clip_to_slab(clip_to_slab(span, origin.x, direction.x), origin.z, direction.z);
    if (shape == SHAPE_ROD) origin.y = direction.y = 0.f;
    // Measured from the closest point, since the usual discriminant cancels to nothing for a distant wire.
    const float inverse = 1.f / nonzero(dot(direction, direction)), middle = -dot(origin, direction) * inverse;
    const Vec closest = origin + direction * middle;
    const float half = sqrtf(fmaxf(1.f - dot(closest, closest), 0.f) * inverse);
    return {fmaxf(span.enter, middle - half), fminf(span.leave, middle + half)};
}

DEVICE float ripple_shift(float ripple, float phase, float y) {
    return ripple * (.5f + .5f * y) * sine(phase - .4f * y);
}

// The x that a point of a rippling card has at rest.
DEVICE float rest_x(const Part& part, float x, float y) {
    return part.ripple > 0.f ? (x + ripple_shift(part.ripple, part.ripple_phase, y)) / (1.f - part.ripple) : x;
}

// How solid a card is at (x, y), with its texture filtered over `width` in the card's own units.
DEVICE float card_coverage(const unsigned* bank, const Part& part, float x, float y, float width) {
    x = rest_x(part, x, y);
    if (fabsf(x) > 1.f) return 0.f;
    if (part.cutout == CUT_NONE) return 1.f;
    const Vec repeat = part.material.repeat;
    const float u = (.5f + .5f * x) * repeat.x, v = (.5f - .5f * y) * repeat.y;
    if (part.cutout == CUT_ALPHA) return sample_round(bank, part.material.texture, u, v, .5f * width * repeat.y).alpha;
    if (part.cutout == CUT_BARS)
        return float(fraction(u) < part.bar_width ||
                     fabsf(v - rintf(v)) < .3f * part.bar_width * fminf(4.f * repeat.y / repeat.x, 1.f));
    if (part.cutout == CUT_LATTICE) return float(fminf(fraction(u + v), fraction(u - v)) < part.bar_width);
    return float(fabsf(sqrtf(square(fraction(u) - .5f) + square(fraction(v) - .5f)) - .48f) < .5f * part.bar_width);
}

DEVICE Hit nearest_hit(const Stage& stage, Vec ray) {
    const Shot& shot = stage.shot;
    Hit hit = {SKY_DEPTH, HIT_SKY};
    const float plane = ((ray.y < 0.f ? 0.f : shot.land.ceiling) - shot.view.eye.y) / nonzero(ray.y);
    if (plane > 0.f && plane < SKY_DEPTH) hit = {plane, ray.y < 0.f ? HIT_GROUND : HIT_CEILING};
    const float pixel = shot.pipeline.footprint / shot.lens.focal;
    const float cutoff = shot.effects & EFFECT_DITHER ? .1f + .65f * stage.draw.threshold : .42f;
    const int count = stage.tile.solid_count;
    for (int i = 0; i < count; ++i) {
        const int slot = stage.tile.solids[i];
        const Placed& placed = stage.parts[slot];
        if (placed.body.nearest >= hit.depth) break;
        const Vec origin = local_eye(placed), direction = to_local(placed, ray);
        if (placed.part.shape != SHAPE_CARD) {
            const Span span = span_inside(placed.part.shape, origin, direction);
            if (span.enter < span.leave && span.enter > NEAREST_DEPTH && span.enter < hit.depth)
                hit = {span.enter, slot};
            continue;
        }
        const float depth = -origin.z / nonzero(direction.z), x = origin.x + direction.x * depth,
                    y = origin.y + direction.y * depth;
        if (!(depth > NEAREST_DEPTH && depth < hit.depth && fabsf(x) <= 1.f && fabsf(y) <= 1.f)) continue;
        if (card_coverage(stage.bank, placed.part, x, y, depth * pixel * length(placed.rows[1].axis)) > cutoff)
            hit = {depth, slot};
    }
    return hit;
}

// Shadows fade with distance, as a game's do beyond its last cascade.
DEVICE float sun_visibility(const Stage& stage, Vec ray, Hit hit) {
    const float strength = clamp01((SHADOW_DISTANCE - hit.depth) * .05f);
    if (strength <= 0.f) return 1.f;
    const float penumbra = stage.shot.light.penumbra * (1.f + .04f * hit.depth);
    const int count = stage.tile.caster_count;
    float visible = 1.f;
    for (int i = 0; i < count && visible > .02f; ++i) {
        const int slot = stage.tile.casters[i];
        const Placed& placed = stage.parts[slot];
        if (hit.depth < placed.shade.nearest || hit.depth > placed.shade.farthest || slot == hit.slot) continue;
        const Vec origin = local_eye(placed) + to_local(placed, ray) * hit.depth;
        if (placed.part.shape != SHAPE_CARD) {
            const Span span = span_inside(placed.part.shape, origin, placed.sun);
            visible *= 1.f - clamp01((span.leave - fmaxf(span.enter, .02f)) / (2.f * penumbra));
            continue;
        }
        const float distance = -origin.z / nonzero(placed.sun.z), x = origin.x + placed.sun.x * distance,
                    y = origin.y + placed.sun.y * distance;
        if (!(distance > .02f && fabsf(x) < 1.f && fabsf(y) < 1.f)) continue;
        const float width = penumbra * length(placed.rows[1].axis),
                    edge = clamp01((1.f - fmaxf(fabsf(x), fabsf(y))) / width);
        visible *= 1.f - edge * clamp01(2.f * card_coverage(stage.bank, placed.part, x, y, .5f * width) - .4f);
    }
    return 1.f - strength * clamp01((1.f - visible) / .98f);
}

// From the sample's window position to where its surface was one frame earlier, in output pixels.
DEVICE Vec motion_of(const Stage& stage, Vec ray, Hit hit) {
    const Shot& shot = stage.shot;
    Vec now = ray * hit.depth, before = hit.slot == HIT_SKY ? now : now + (shot.view.eye - shot.previous.eye);
    if (hit.slot >= 0) {
        const Placed& placed = stage.parts[hit.slot];
        const Part& part = placed.part;
        Vec local = local_eye(placed) + to_local(placed, ray) * hit.depth;
        if (shot.pipeline.wind_has_motion || !part.wind_blown) {
            now = to_world(part.pose, local);
            local.x += ripple_shift(part.ripple, part.ripple_phase, local.y) -
                       ripple_shift(part.ripple, placed.previous_ripple_phase, local.y);
            before = to_world(placed.previous, local);
        }
    }
    return project(shot.lens, shot.previous, before) - project(shot.lens, shot.view, now);
}
