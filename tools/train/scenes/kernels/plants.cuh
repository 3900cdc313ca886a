// Grass, bushes and trees: alpha-tested cards that sway in the wind.

DEVICE Part foliage_card(const Shot& shot, const View& view, unsigned seed, unsigned species, int family, Pose pose) {
    const Vec tint =
        random_tint(species, "tint", chance(species, "blossom", .15f) ? 1.3f : .35f) * random_tint(seed, "tint", .15f);
    Part part = make_part(
        SHAPE_CARD, pose,
        textured(pick_texture(species, "leaf", family), tint * uniform(seed, "shade", .6f, 1.5f), splat(1.f)));
    part.cutout = CUT_ALPHA;
    part.wind_blown = true;
    part.material.gloss = chance(species, "waxy", .2f) ? .3f : 0.f;
    part.material.sharpness = 60.f;
    const float rate = log_uniform(shot.seed, "gust rate", .004f, .02f) * uniform(seed, "rate", .8f, 1.25f);
    const float gust = wave(view.clock, rate, uniform(seed, "phase"));
    const Vec lean = heading(uniform(shot.seed, "wind bearing")) * (shot.land.wind * gust * fminf(length(pose.y), .8f));
    part.pose.centre = pose.centre + lean;
    part.pose.y = pose.y + lean;
    part.ripple = .3f * shot.land.wind;
    part.ripple_phase = cycle(view.clock, 1.7f * rate, uniform(seed, "flutter"));
    return part;
}

// A few species share each scene, so that it looks planted and not random.
DEVICE unsigned pick_species(unsigned kind, unsigned seed) {
    return hash(kind, int(3.f * square(uniform(seed, "species"))));
}

DEVICE Part grass_part(const Shot& shot, const View& view, unsigned seed, int piece, Vec foot, float cell) {
    const unsigned own = hash(seed, piece), species = pick_species(derive(shot.seed, "grass kind"), seed);
    const float height = log_uniform(species, "height", .12f, .45f) * uniform(own, "height", .7f, 1.3f);
    const Pose pose = standing(foot + random_offset(own, "offset") * Vec{.3f * cell, 0.f, .3f * cell},
                               {.6f * cell, height, 1.f}, uniform(own, "yaw"));
    Part part = foliage_card(shot, view, own, species, FAMILY_GRASS, pitched(pose, spread(own, "lean", .05f)));
    part.material.repeat.x = fmaxf(rintf(.6f * cell / height), 1.f);
    part.casts_shadow = false;
    return part;
}

DEVICE Part bush_part(const Shot& shot, const View& view, unsigned seed, int piece, Vec foot) {
    const unsigned own = hash(seed, piece), species = pick_species(derive(shot.seed, "bush kind"), seed);
    const float size = uniform(species, "size", .45f, 1.1f) * uniform(seed, "size", .7f, 1.2f);
    const bool reeds = chance(species, "reeds", .4f);
    const Pose pose = upright(foot + Vec{0.f, (reeds ? .95f : .7f) * size, 0.f}, splat(size),
                              uniform(seed, "yaw") + float(piece) / 6.f);
    Part part = foliage_card(shot, view, own, species, reeds ? FAMILY_GRASS : FAMILY_LEAVES,
                             pitched(pose, spread(own, "lean", .07f)));
    part.casts_shadow = piece == 0;
    return part;
}

// A trunk, two boughs and a crown of cards.
DEVICE Part tree_part(const Shot& shot, const View& view, unsigned seed, int piece, Vec foot) {
    const unsigned species = pick_species(derive(shot.seed, "tree kind"), seed);
    const float height = log_uniform(species, "height", 3.f, 8.f) * uniform(seed, "height", .7f, 1.3f),
                crown = height * uniform(species, "crown", .25f, .45f);
    const Vec top = foot + Vec{0.f, height, 0.f} + random_offset(seed, "lean") * (.1f * height);
    const unsigned own = hash(seed, piece < 3 ? piece + 2 : piece);
    const Vec tuft = top + random_offset(own, "tuft") * crown - Vec{0.f, .3f * crown, 0.f};
    if (piece < 3) {
        const float radius = height * (piece ? .008f : uniform(species, "girth", .015f, .04f));
        Material bark = textured(pick_texture(species, "bark", FAMILY_SOIL),
                                 Vec{.9f, .65f, .5f} * log_uniform(species, "bark shade", .4f, 1.6f), {.3f, 1.f, .3f});
        return make_part(
            SHAPE_ROD,
            piece ? between(mix(foot, top, .3f + .12f * float(piece)), tuft, radius) : between(foot, top, radius), bark,
            piece == 0);
    }
    const Pose pose = rolled(pitched(upright(tuft, splat(crown * uniform(own, "size", .6f, 1.f)), uniform(own, "yaw")),
                                     spread(own, "pitch", .14f)),
                             spread(own, "roll", .3f));
    Part part = foliage_card(shot, view, own, species, FAMILY_LEAVES, pose);
    part.casts_shadow = piece < 6;
    return part;
}

// A whole tree on two crossed cards.
DEVICE Part distant_tree_part(const Shot& shot, const View& view, unsigned seed, int piece, Vec foot) {
    const float size = uniform(seed, "size", 3.f, 8.f);
    const Pose pose = standing(foot, {.8f * size, size, 1.f}, uniform(seed, "yaw") + .25f * float(piece));
    Part part = foliage_card(shot, view, seed, pick_species(derive(shot.seed, "forest kind"), seed), FAMILY_TREE, pose);
    part.ripple *= .2f;
    part.casts_shadow = piece == 0;
    return part;
}
