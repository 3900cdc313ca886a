// What moves by itself: vehicles, walkers and creatures, their smoke, and particles in the air.

#define BODY_PIECES 12
#define SMOKE_PUFFS 8
#define ACTOR_PIECES (BODY_PIECES + SMOKE_PUFFS)

// Bodies are modelled at life size on the origin, facing +z.
DEVICE Part vehicle_part(unsigned seed, Clock clock, int piece) {
    const unsigned own = hash(seed, piece);
    const float width = uniform(seed, "width", .45f, .8f), reach = uniform(seed, "length", .8f, 1.7f),
                wheel = uniform(seed, "wheel", .2f, .38f);
    const float side = piece & 1 ? -1.f : 1.f, deck = wheel + .2f + .015f * wave(clock, .05f, uniform(seed, "bounce"));
    if (piece < 4) {
        const Vec hub = {side * width, wheel, (piece & 2 ? -.65f : .65f) * reach};
        const float spin = cycle(clock, log_uniform(seed, "spin", .005f, .08f), 0.f);
        const Pose pose = {hub,
                           Vec{0.f, cosine(spin), sine(spin)} * wheel,
                           {.13f, 0.f, 0.f},
                           Vec{0.f, -sine(spin), cosine(spin)} * wheel};
        return make_part(SHAPE_ROD, pose, textured(pick_texture(seed, "tyre", FAMILY_PANELS), splat(.3f), splat(.4f)));
    }
    const int shape = chance(own, "rounded", .55f) ? SHAPE_BALL : SHAPE_BOX;
    if (piece == 4) return make_part(shape, upright({0.f, deck, 0.f}, {width, .26f, reach}, 0.f), paintwork(seed));
    if (piece == 5)
        return make_part(
            shape,
            pitched(upright({0.f, deck + .4f, -.1f}, {.7f * width, .35f, .4f * reach}, 0.f), spread(own, "rake", .04f)),
            paintwork(own));
    if (piece < 8)
        return make_part(SHAPE_BALL, upright({.6f * side * width, deck + .1f, -reach}, {.1f, .05f, .05f}, 0.f),
                         emitter(Vec{1.f, .15f, .06f} * log_uniform(seed, "tail light", .5f, 12.f)), false);
    if (piece == 8)
        return make_part(SHAPE_BOX, upright({0.f, deck + .55f, -.9f * reach}, {width, .02f, .15f}, 0.f),
                         paintwork(own));
    if (piece == 9)
        return make_part(
            SHAPE_BALL,
            upright({.05f * wave(clock, .015f, 0.f), deck + .9f, 0.f}, splat(.2f), .1f * wave(clock, .01f, .3f)),
            paintwork(own));
    const Vec base = {.8f * side * width, deck, -.8f * reach};
    return make_part(
        SHAPE_ROD,
        between(base, base + Vec{.06f * wave(clock, .04f, .2f * side), uniform(own, "aerial", .5f, 1.5f), -.1f},
                log_uniform(own, "radius", .006f, .03f)),
        metalwork(own), false);
}

DEVICE Part walker_part(unsigned seed, Clock clock, int piece) {
    const float stride = cycle(clock, log_uniform(seed, "cadence", .008f, .035f), uniform(seed, "step")),
                bulk = uniform(seed, "bulk", .8f, 1.6f);
    const float hips = .9f + .03f * sine(2.f * stride);
    if (piece < 8) {  // Upper and lower halves of two legs and two arms.
        const bool arm = piece & 4, lower = piece & 2;
        const float side = piece & 1 ? -1.f : 1.f, swing = (arm ? -.09f : .08f) * side * sine(stride),
                    bone = arm ? .3f : .45f;
        const float bend = swing + (arm ? .1f : -.06f * (1.f + side * cosine(stride)));
        const Vec root = {side * bulk * (arm ? .23f : .1f), hips + (arm ? .52f : 0.f), 0.f};
        const Vec joint = root + Vec{0.f, -cosine(swing), sine(swing)} * bone,
                  tip = joint + Vec{0.f, -cosine(bend), sine(bend)} * bone;
        Pose limb = between(lower ? joint : root, lower ? tip : joint, bulk * (arm ? .055f : .085f));
        limb.y = limb.y * 1.25f;
        return make_part(SHAPE_BALL, limb, paintwork(hash(seed, piece / 2)));
    }
    const Material cloth = paintwork(hash(seed, piece));
    if (piece == 8)
        return make_part(SHAPE_BALL,
                         upright({0.f, hips + .28f, 0.f}, {.22f * bulk, .4f, .15f * bulk}, .03f * sine(stride)), cloth);
    if (piece == 9)
        return make_part(SHAPE_BALL,
                         upright({0.f, hips + .76f, 0.f}, {.11f, .13f, .12f}, .1f * wave(clock, .006f, 0.f)), cloth);
    if (piece == 10)
        return make_part(SHAPE_ROD,
                         between({-.3f, hips - .2f, -.2f}, {.3f, hips + 1.f, -.2f + .05f * sine(stride)}, .012f),
                         metalwork(seed));
    Part cape = make_part(
        SHAPE_CARD,
        pitched(upright({0.f, hips + .15f, -.3f * bulk}, {.28f, -.42f, 1.f}, 0.f), .04f + .02f * sine(2.f * stride)),
        cloth);
    if (chance(seed, "shaggy", .5f)) {  // Hair or feathers.
        cape.cutout = CUT_ALPHA;
        cape.material =
            textured(pick_texture(seed, "hair", FAMILY_GRASS), cloth.tint * Vec{1.5f, .7f, 1.f}, splat(1.f));
    }
    cape.ripple = .2f;
    cape.ripple_phase = stride;
    return cape;
}

// A tumbling, pulsing cluster of shapes.
DEVICE Part creature_part(unsigned seed, Clock clock, int piece) {
    const unsigned own = hash(seed, piece);
    const float pulse = wave(clock, log_uniform(seed, "pulse", .005f, .03f), uniform(own, "phase"));
    const Pose body = rolled(upright({0.f, .9f, 0.f}, splat(1.f), cycle(clock, spread(seed, "spin", .008f), 0.f)),
                             .04f * wave(clock, .01f, 0.f));
    const Vec offset = random_offset(own, "offset") * (.45f + .08f * pulse);
    if (piece > 7)
        return make_part(SHAPE_ROD,
                         inside(body, between(splat(0.f), offset * 2.2f, log_uniform(own, "radius", .006f, .04f))),
                         metalwork(own));
    const Vec half = (splat(.25f) + random_offset(own, "size") * .17f) * Vec{1.f + .2f * pulse, 1.f - .2f * pulse, 1.f};
    const Pose pose = pitched(upright(offset, half, uniform(own, "yaw")), uniform(own, "pitch") + .04f * pulse);
    return make_part(chance(own, "rounded", .65f) ? SHAPE_BALL : SHAPE_BOX, inside(body, pose),
                     paintwork(hash(seed, piece % 3)));
}

// One puff of a plume of smoke or flame that leaves `source` and travels by `drift` in its life.
DEVICE Part smoke_part(const Shot& shot, const View& view, unsigned seed, int puff, Vec source, Vec drift, float size) {
    const unsigned own = hash(seed, puff + 100);
    const float age =
        fraction(cycle(view.clock, log_uniform(seed, "puff rate", .006f, .035f), float(puff) / SMOKE_PUFFS));
    const float presence = clamp01(8.f * age) * (1.f - age);
    Material material = textured(pick_texture(own, "puff", FAMILY_CLOUD),
                                 (shot.light.ambient + shot.light.sun * .3f + shot.light.lamp * .1f) *
                                     log_uniform(seed, "smoke shade", .1f, 1.f),
                                 splat(.4f));
    material.shift = uniform(own, "shift");
    material.opacity = presence * uniform(seed, "density", .4f, 1.5f) + 1e-4f;
    if (chance(seed, "flame", .22f)) {
        material.tint = Vec{3.f, 1.1f, .3f} * random_tint(seed, "flame tint", 1.5f) *
                        (presence * log_uniform(seed, "heat", .3f, 4.f));
        material.opacity = 0.f;
    }
    const Vec centre = source + (drift + random_offset(own, "scatter") * (.6f * size)) * age;
    return make_sprite(view, centre, size * (.25f + age), uniform(own, "roll") + spread(own, "swirl", .3f) * age,
                       material);
}

DEVICE Part actor_part(const Shot& shot, const View& view, unsigned seed, int piece, const Pose& body) {
    if (piece >= BODY_PIECES) {
        if (!chance(seed, "smokes", .35f)) return Part{};
        return smoke_part(shot, view, seed, piece - BODY_PIECES, to_world(body, {0.f, .4f, -.9f}),
                          body.y * .7f - body.z * 1.3f, .6f * length(body.y));
    }
    const float kind = uniform(seed, "actor kind");
    Part part = kind < .42f  ? vehicle_part(seed, view.clock, piece)
                : kind < .8f ? walker_part(seed, view.clock, piece)
                             : creature_part(seed, view.clock, piece);
    part.pose = inside(body, part.pose);
    return part;
}

// A stream of actors. Even streams keep to the lane, beside the camera; odd ones wander over the land.
struct Stream {
    unsigned seed;
    float spacing, travelled;
};

DEVICE Stream stream_at(const Shot& shot, Clock clock, int index) {
    const unsigned seed = hash(derive(shot.seed, "stream"), index);
    const float own_speed = log_uniform(seed, "speed", .012f, .25f) * (chance(seed, "oncoming", .4f) ? -1.f : 1.f);
    const float escort = chance(seed, "escorts", .4f) ? shot.rig.speed : 0.f;
    return {seed, uniform(seed, "spacing", 5.f, 16.f), (own_speed + escort) * elapsed(clock)};
}

DEVICE Part traffic_part(const Shot& shot, const View& view, int index, int member, int piece) {
    const Stream stream = stream_at(shot, view.clock, index);
    const unsigned seed = hash(stream.seed, member);
    if (!chance(seed, "present", shot.land.traffic)) return Part{};
    const float offset = index & 1 ? shot.land.lane + uniform(seed, "offset", 1.f, 12.f)
                                   : uniform(stream.seed, "offset", 1.7f, fmaxf(shot.land.lane - .7f, 1.8f));
    const float weave = cycle(view.clock, log_uniform(seed, "weave", .002f, .008f), uniform(seed, "phase"));
    const Vec foot = {(index & 2 ? -offset : offset) + .3f * sine(weave),
                      chance(seed, "flies", .08f) ? uniform(seed, "altitude", 1.f, 5.f) : 0.f,
                      (float(member) + spread(seed, "gap", .3f)) * stream.spacing + stream.travelled};
    const float yaw = (chance(stream.seed, "oncoming", .4f) ? .5f : 0.f) + .02f * cosine(weave);
    return actor_part(shot, view, seed, piece, upright(foot, splat(uniform(seed, "size", .75f, 1.15f)), yaw));
}

// Actors kept in the window: the first is followed by the camera, the others cross in front of it.
DEVICE Part lead_part(const Shot& shot, const View& view, int index, int piece) {
    const unsigned seed = hash(derive(shot.seed, "lead"), index);
    if (!chance(seed, "present", index ? .25f : .4f)) return Part{};
    const Lens& lens = shot.lens;
    const float distance = shot.rig.subject_distance * uniform(seed, "distance", .6f, 1.1f),
                metres_per_pixel = distance / lens.focal;
    const float period = log_uniform(seed, "period", 70.f, 500.f),
                reach = index ? .6f * lens.width : log_uniform(seed, "reach", .5f, 30.f);
    const float x =
        lens.width * uniform(seed, "x", .25f, .75f) + reach * wave(view.clock, 1.f / period, uniform(seed, "phase"));
    const float size = limit(metres_per_pixel * log_uniform(seed, "pixels", 30.f, 90.f), .3f, 1.6f);
    Vec foot = view.eye + ray_through(lens, view, x, lens.height * uniform(seed, "y", .65f, .95f)) * distance;
    foot.y = foot.y < .8f * shot.rig.height && shot.rig.height < 4.f ? 0.f : fmaxf(foot.y, 0.f);
    const float turn =
        (index ? uniform(seed, "yaw") : spread(seed, "yaw", .08f)) + .03f * wave(view.clock, 1.f / period, .25f);
    const Pose facing = {foot, {view.gaze.z, 0.f, -view.gaze.x}, {0.f, 1.f, 0.f}, view.gaze};
    return actor_part(shot, view, seed, piece, inside(facing, upright(splat(0.f), splat(size), turn)));
}

// Rain, snow, embers or dust.
DEVICE Part mote_part(const Shot& shot, const View& view, unsigned seed, Vec foot) {
    const unsigned style = derive(shot.seed, "motes");
    const bool rain = chance(style, "rain", .3f), embers = !rain && chance(style, "embers", .5f);
    const float age = fraction(
        cycle(view.clock, (rain ? .02f : log_uniform(style, "rate", .001f, .006f)) * uniform(seed, "rate", .7f, 1.3f),
              uniform(seed, "phase")));
    const Vec centre =
        foot + Vec{.2f * sine(2.f * age + uniform(seed, "eddy")) * float(!rain) + age * spread(style, "slant", 1.f),
                   (shot.rig.height + 3.f) * (embers ? age : 1.f - age), 0.f};
    const float presence = clamp01(10.f * fminf(age, 1.f - age));
    Material material = emitter(embers ? Vec{3.f, 1.3f, .4f} * random_tint(style, "tint", 1.5f) *
                                             (presence * log_uniform(style, "heat", .5f, 10.f))
                                       : shot.light.ambient + shot.light.sun * .4f);
    material.opacity = embers ? 0.f : presence * (rain ? .6f : 2.f) + 1e-4f;
    Part part = make_sprite(view, centre,
                            rain ? .012f : log_uniform(style, "size", .015f, .06f) * uniform(seed, "size", .6f, 1.4f),
                            0.f, material);
    if (rain) part.pose.y = part.pose.y * 14.f;
    return part;
}
