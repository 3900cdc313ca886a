// What is built: houses, clutter, fences, lamp posts and their wires, and the hills behind them.

// Railings, mesh or ironwork on a card, as geometry or as an alpha-tested texture.
DEVICE Part openwork(unsigned style, Pose pose) {
    Part part = make_part(SHAPE_CARD, pose, metalwork(style));
    const int kind = pick(style, "openwork", 7);
    const float width = 2.f * length(pose.x), height = 2.f * length(pose.y);
    part.cutout = kind < 3 ? CUT_BARS : kind < 4 ? CUT_LATTICE : kind < 5 ? CUT_RINGS : CUT_ALPHA;
    const float period =
        part.cutout == CUT_ALPHA ? uniform(style, "period", 1.f, 2.f) : log_uniform(style, "period", .12f, .5f);
    const float rise = part.cutout == CUT_BARS ? period * log_uniform(style, "rise", 1.f, 8.f) : period;
    part.material.repeat = {fmaxf(rintf(width / period), 1.f), fmaxf(rintf(height / rise), 1.f), 1.f};
    part.bar_width = log_uniform(style, "bar width", .06f, part.cutout == CUT_BARS ? .6f : .25f);
    if (part.cutout == CUT_ALPHA) part.material.texture = pick_texture(style, "ornament", FAMILY_ORNAMENT);
    return part;
}

// A poster, or a lit display that may scroll or flicker.
DEVICE Part signboard(const Shot& shot, const View& view, unsigned seed, Pose pose) {
    const float zoom = log_uniform(seed, "zoom", .35f, 1.f);
    Material material = textured(pick_texture(seed, "poster", chance(seed, "photo", .25f) ? FAMILY_PHOTO : FAMILY_SIGN),
                                 random_tint(seed, "tint", .5f), {zoom, zoom * length(pose.y) / length(pose.x), zoom});
    if (chance(seed, "lit", .15f + .5f * shot.light.night)) material.glow = log_uniform(seed, "glow", .5f, 6.f);
    if (chance(seed, "scrolls", .2f)) {
        material.shift = log_uniform(seed, "scroll", 3e-4f, 6e-3f) * elapsed(view.clock);
        material.animated = true;
    } else if (material.glow > 0.f && chance(seed, "flickers", .2f)) {
        material.glow *= clamp01(.6f + log_uniform(seed, "abruptness", .4f, 8.f) *
                                           wave(view.clock, log_uniform(seed, "rate", .01f, .08f), 0.f));
        material.animated = true;
    }
    return make_part(SHAPE_CARD, pose, material);
}

DEVICE Part building_part(const Shot& shot, const View& view, unsigned seed, int piece, Vec foot, float cell) {
    const unsigned own = hash(seed, piece);
    const float tallest = log_uniform(shot.seed, "skyline", 3.f, 16.f);
    const Vec half = {cell * uniform(seed, "width", .22f, .42f), tallest * uniform(seed, "height", .45f, 1.f) + .5f,
                      cell * uniform(seed, "depth", .25f, .48f)};
    const float side = foot.x < 0.f ? -1.f : 1.f, eaves = 2.f * half.y;
    foot.x += side * (shot.land.lane + shot.land.setback);
    const float yaw = chance(shot.seed, "crooked", .4f) ? spread(seed, "yaw", .03f) : 0.f;
    const Pose plot = upright(foot, splat(1.f), yaw);
    // Fittings hang on the wall that faces the lane, or on the one that faces along it.
    const bool on_front = chance(own, "on front", .55f);
    const Pose wall = inside(plot, on_front ? upright({-side * half.x, 0.f, 0.f}, splat(1.f), -.25f * side)
                                            : upright({0.f, 0.f, -half.z}, splat(1.f), .5f));
    const float span = on_front ? half.z : half.x, along = spread(own, "along", .6f * span),
                up = uniform(own, "up", 2.f, fminf(eaves, 9.f));
    if (piece == 0) {
        Material material = building_material(seed, half, .15f);
        if (chance(seed, "windows", shot.land.ceiling > 0.f ? .3f : .8f)) {
            material.texture = pick_texture(seed, "facade", FAMILY_FACADE);
            material.repeat = half * uniform(seed, "storeys", .13f, .25f);
            material.pattern = 1.f;
            material.relief = 0.f;
            material.windows = shot.light.night * log_uniform(seed, "window glow", .5f, 5.f);
        }
        return make_part(SHAPE_BOX, standing(foot, half, yaw), material);
    }
    if (piece == 1) {
        const Vec gable = {half.x * .72f, half.x * .72f, half.z - .05f}, slab = {half.x + .35f, .15f, half.z + .35f};
        const bool sloped = chance(seed, "sloped", .5f) && eaves > half.x;
        Pose roof = upright({0.f, eaves, 0.f}, sloped ? gable : slab, 0.f);
        if (sloped)
            roof = inside({{0.f, .4f * eaves, 0.f}, {1.f, 0.f, 0.f}, {0.f, .6f, 0.f}, {0.f, 0.f, 1.f}},
                          rolled(roof, .125f));
        return make_part(SHAPE_BOX, inside(plot, roof), building_material(own, sloped ? gable : slab, 0.f));
    }
    if (piece == 2) {
        const Vec mast = {spread(own, "x", half.x), eaves, spread(own, "z", half.z)};
        return make_part(SHAPE_ROD,
                         inside(plot, between(mast, mast + Vec{0.f, uniform(own, "mast", 2.f, 7.f), 0.f},
                                              log_uniform(own, "radius", .02f, .2f))),
                         metalwork(own), false);
    }
    if (piece < 5)
        return signboard(shot, view, own,
                         inside(wall, upright({along, up, .1f * float(piece)},
                                              {uniform(own, "w", .6f, 2.2f), uniform(own, "h", .3f, 1.1f), 1.f}, 0.f)));
    if (piece < 7)
        return openwork(own, inside(wall, upright({0.f, up, .2f * float(piece)},
                                                  {span, chance(own, "scaffold", .15f) ? up : .5f, 1.f}, 0.f)));
    const Vec trim = piece < 9 ? Vec{span + .1f, log_uniform(own, "ledge", .04f, .2f), uniform(own, "jut", .1f, .8f)}
                               : Vec{log_uniform(own, "pier", .05f, .4f), half.y, .25f};
    const Vec centre = piece < 9 ? Vec{0.f, up, 0.f} : Vec{1.6f * along, half.y, 0.f};
    return make_part(SHAPE_BOX, inside(wall, upright(centre, trim, 0.f)), building_material(own, trim, .2f));
}

DEVICE Part prop_part(const Shot& shot, const View& view, unsigned seed, int piece, Vec foot) {
    const unsigned own = hash(seed, piece);
    const int kind = pick(hash(shot.seed, pick(seed, "theme", 5)), "prop kind", 9);
    const float size = log_uniform(seed, "size", .25f, .9f), yaw = uniform(seed, "yaw");
    const Vec half = (splat(1.f) + random_offset(own, "stretch") * .4f) * size,
              beside = foot + random_offset(own, "beside") * Vec{1.5f * size, 0.f, 1.5f * size};
    const Vec top = foot + Vec{0.f, 1.2f + 3.f * size, 0.f};
    if (kind < 2)
        return make_part(SHAPE_BALL, rolled(upright(beside, half, yaw), uniform(own, "roll")),
                         building_material(seed, half, 1.f));
    if (kind == 2)
        return make_part(SHAPE_BOX, standing(beside, half * .7f, yaw + spread(own, "yaw", .05f)),
                         chance(seed, "painted", .4f) ? paintwork(own) : building_material(own, half, 0.f));
    if (kind == 3) {  // Barrels or columns.
        const Vec drum = {.5f * size, size * (chance(seed, "column", .4f) ? 4.f : .7f), .5f * size};
        return make_part(SHAPE_ROD, standing(beside, drum, yaw),
                         chance(seed, "painted", .5f) ? paintwork(own) : building_material(seed, drum, .3f));
    }
    if (kind == 4) {  // A floating, spinning pick-up.
        const Vec centre = foot + Vec{0.f, 1.f + .15f * wave(view.clock, .012f, yaw), 0.f};
        const Pose pose =
            rolled(upright(centre, half * .45f, cycle(view.clock, log_uniform(seed, "spin", .002f, .015f), yaw)),
                   uniform(own, "roll"));
        return piece < 2 ? make_part(SHAPE_BOX, pose, paintwork(own)) : Part{};
    }
    if (piece == 0)
        return make_part(SHAPE_ROD, between(foot, top, log_uniform(seed, "radius", .012f, .06f)), metalwork(seed));
    const Vec front = top + heading(yaw) * .08f;
    if (kind == 5) {  // A fan with two blades.
        const float spin = cycle(view.clock, log_uniform(seed, "spin", .001f, .02f), .25f * float(piece));
        return make_part(SHAPE_BOX, rolled(upright(front, {1.6f * size, .1f * size, .01f * float(piece)}, yaw), spin),
                         paintwork(seed));
    }
    if (piece == 2) return Part{};
    if (kind == 6) return openwork(seed, standing(foot, {2.f * size, .5f * top.y, 1.f}, yaw));
    Part part = signboard(shot, view, seed, upright(front, half, yaw));
    if (kind == 7) {  // A banner.
        part.ripple = .15f;
        part.ripple_phase = cycle(view.clock, log_uniform(seed, "flap", .008f, .04f), yaw);
        part.pose = rolled(upright(front, half, yaw + .03f * sine(part.ripple_phase)), .25f);
    }
    return part;
}

DEVICE Part hill_part(const Shot& shot, unsigned seed, Vec foot, float cell) {
    const float radius = cell * uniform(seed, "radius", .3f, .9f);
    const Vec half = {radius,
                      radius * log_uniform(shot.seed, "steepness", .15f, .7f) * uniform(seed, "height", .5f, 1.3f),
                      radius * uniform(seed, "length", .7f, 1.3f)};
    if (fabsf(foot.x) < shot.land.lane + 1.2f * radius) return Part{};
    const Material material = textured(pick_surface(hash(shot.seed, pick(seed, "rock", 2)), "hill", 1.f),
                                       shot.land.ground_tint, half * (3.f / cell + .05f));
    return make_part(
        SHAPE_BALL,
        rolled(upright(foot - Vec{0.f, .35f * half.y, 0.f}, half, uniform(seed, "yaw")), spread(seed, "roll", .02f)),
        material, false);
}

#define FENCE_SECTION 3.f

// A post, two rails and what fills the space between posts.
DEVICE Part fence_part(const Shot& shot, int row, int section, int piece) {
    const unsigned line = hash(derive(shot.seed, "fence"), row), style = hash(line, (section + 4096) / 12);
    if (!chance(line, "present", .5f) || chance(style, "gap", .2f)) return Part{};
    const float x = (row & 1 ? -1.f : 1.f) * (shot.land.lane + (row < 2 ? .3f : uniform(line, "setback", 2.f, 12.f)));
    const float height = log_uniform(style, "height", .7f, row < 2 ? 1.6f : 2.8f);
    const Vec foot = {x, 0.f, FENCE_SECTION * float(section)};
    const float post = log_uniform(style, "post", .02f, .09f);
    if (piece == 0)
        return make_part(chance(style, "round", .5f) ? SHAPE_ROD : SHAPE_BOX,
                         standing(foot, {post, .55f * height, post}, 0.f), metalwork(style));
    if (piece < 3) {
        const Vec from = foot + Vec{0.f, height * (piece == 1 ? 1.f : .5f), 0.f};
        return make_part(
            SHAPE_ROD, between(from, from + Vec{0.f, 0.f, FENCE_SECTION}, post * log_uniform(style, "rail", .12f, .8f)),
            metalwork(style), piece == 1);
    }
    if (chance(style, "open", .3f)) return Part{};
    const Vec half = {.5f * FENCE_SECTION, .48f * height, .12f};
    const Pose panel = standing(foot + Vec{0.f, 0.f, half.x}, half, .25f);
    return row < 2 && chance(style, "wall", .2f) ? make_part(SHAPE_BOX, panel, building_material(style, half, .3f))
                                                 : openwork(style, panel);
}

DEVICE Vec lamp_position(const Land& land, float side, float index) {
    return {side * (land.lane - .4f), land.lamp_height, index * land.lamp_spacing};
}

DEVICE Vec along_wire(Vec from, Vec to, float sag, Vec swing, float share) {
    return mix(from, to, share) + (swing - Vec{0.f, 1.f, 0.f}) * (4.f * sag * share * (1.f - share));
}

#define WIRE_SEGMENTS 6
#define POST_WIRES 4
#define POST_PIECES (4 + (POST_WIRES + 2) * WIRE_SEGMENTS)

// A lamp post, wires to the next post and across the lane, and bulbs or pennants on the last wire.
DEVICE Part post_part(const Shot& shot, const View& view, int row, int index, int piece) {
    const unsigned style = derive(shot.seed, "posts"), seed = hash(hash(style, row), index);
    const float side = row ? -1.f : 1.f;
    if (!chance(style, "present", .75f + shot.light.night)) return Part{};
    const Vec lamp = lamp_position(shot.land, side, float(index)), top = lamp + Vec{side, .6f, 0.f};
    const float radius = log_uniform(style, "radius", .035f, .12f);
    if (piece == 0) return make_part(SHAPE_ROD, between({top.x, 0.f, top.z}, top, radius), metalwork(style));
    if (piece == 1)
        return make_part(SHAPE_ROD, between(top - Vec{0.f, .2f, 0.f}, lamp + Vec{0.f, .1f, 0.f}, .5f * radius),
                         metalwork(style));
    if (piece == 2) {
        const Material glass = shot.light.night > 0.f
                                   ? emitter(shot.light.lamp * log_uniform(style, "glare", 1.f, 20.f))
                                   : paintwork(style);
        return make_part(SHAPE_BALL, upright(lamp, {uniform(style, "lamp", .1f, .3f), .14f, .16f}, 0.f), glass, false);
    }
    if (piece == 3) {
        const bool halo = shot.light.night > 0.f && chance(style, "halo", .5f);
        return halo ? make_sprite(view, lamp - view.forward * .4f, uniform(style, "halo size", .4f, 1.2f), 0.f,
                                  emitter(shot.light.lamp * .15f))
                    : Part{};
    }
    const int wire = lesser((piece - 4) / WIRE_SEGMENTS, POST_WIRES - 1), segment = (piece - 4) % WIRE_SEGMENTS;
    const bool across = wire == POST_WIRES - 1, ornament = piece - 4 >= POST_WIRES * WIRE_SEGMENTS;
    if (!chance(hash(style, wire), "strung", .6f) || (across && !chance(seed, "spanned", .6f))) return Part{};
    const Vec from = top - Vec{0.f, .1f + .35f * float(wire % 3), 0.f};
    const Vec to = across ? Vec{-from.x, from.y, from.z + shot.land.lamp_spacing * float(pick(seed, "skew", 2))}
                          : from + Vec{0.f, 0.f, shot.land.lamp_spacing};
    const float sag = uniform(hash(seed, wire), "sag", .15f, 1.f);
    const Vec swing = Vec{1.f, 0.f, 1.f} * (shot.land.wind * wave(view.clock, .007f, uniform(seed, "swing")));
    if (!ornament) {
        const Vec start = along_wire(from, to, sag, swing, float(segment) / WIRE_SEGMENTS),
                  end = along_wire(from, to, sag, swing, float(segment + 1) / WIRE_SEGMENTS);
        Material cable = metalwork(derive(style, "cable"));
        cable.tint = cable.tint * .4f;
        return make_part(SHAPE_ROD, between(start, end, log_uniform(hash(style, wire), "gauge", .005f, .025f)), cable,
                         false);
    }
    const int place = piece - 4 - POST_WIRES * WIRE_SEGMENTS;
    const Vec hook = along_wire(from, to, sag, swing, (float(place) + .5f) / (2 * WIRE_SEGMENTS));
    if (chance(style, "bare", .45f)) return Part{};
    if (chance(style, "bulbs", .25f + .6f * shot.light.night)) {
        const Vec colour = random_tint(hash(style, place % 4), "bulb", uniform(style, "festive", 0.f, 2.5f)) *
                           log_uniform(style, "bulb power", 2.f, 40.f);
        return make_part(SHAPE_BALL,
                         upright(hook - Vec{0.f, .07f, 0.f}, splat(log_uniform(style, "bulb size", .02f, .08f)), 0.f),
                         emitter(colour), false);
    }
    const Pose pennant = pitched(upright(hook - Vec{0.f, .16f, 0.f}, {.12f, .16f, 1.f}, 0.f),
                                 .08f * wave(view.clock, .02f, .37f * float(place)));
    return make_part(SHAPE_CARD, pennant, paintwork(hash(style, place % 4)), false);
}
