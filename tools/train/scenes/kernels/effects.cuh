// What a modern renderer leaves to the upscaler, drawn over a shaded sample. Positions are in output pixels.

// Where a decal's point is, given the window's.
DEVICE Vec to_decal(const Decal& decal, float x, float y) {
    const float dx = x - decal.x, dy = y - decal.y;
    return Vec{dx * decal.cosine + dy * decal.sine, dy * decal.cosine - dx * decal.sine, 0.f} * (1.f / decal.scale);
}

DEVICE Vec from_decal(const Decal& decal, Vec at) {
    return Vec{at.x * decal.cosine - at.y * decal.sine, at.y * decal.cosine + at.x * decal.sine, 0.f} * decal.scale +
           Vec{decal.x, decal.y, 0.f};
}

// The decal writes its depth and its true motion.
DEVICE void make_solid(const Shot& shot, int decal, Vec at, Sample& sample) {
    sample.hit = {shot.decals[decal][0].depth, HIT_DECAL};
    sample.decal_motion = from_decal(shot.decals[decal][1], at) - from_decal(shot.decals[decal][0], at);
    sample.indirect = sample.unreliable = 0.f;
}

DEVICE void blend_over(Vec colour, float alpha, Sample& sample) {
    sample.colour = mix(sample.colour, colour, alpha);
    sample.indirect *= 1.f - alpha;
    sample.unreliable = fmaxf(sample.unreliable, alpha);
}

DEVICE void add_light(Vec light, Sample& sample) {
    sample.colour = sample.colour + light;
    sample.indirect *= 1.f - clamp01(light.y);
    sample.unreliable = fmaxf(sample.unreliable, fminf(light.y, .9f));
}

// A row of letters of 5x7 dots, made of strokes between the points of a 3x3 grid.
DEVICE bool is_ink(unsigned seed, float x, float y) {
    const unsigned strokes = hash(hash(seed, unsigned(int(floorf(x / 6.f)))), unsigned(int(floorf(y / 9.f))));
    const int i = int(6.f * fraction(x / 6.f)), j = int(9.f * fraction(y / 9.f));
    if (i > 4 || j > 6 || strokes >> 29 == 0u) return false;
    const bool across = j % 3 == 0 && (strokes >> (j / 3) & 1u);
    const bool down = i == 2 ? (strokes >> 3 & 7u) == 0u : i % 4 == 0 && (strokes >> (6 + i + 2 * (j > 3)) & 3u);
    return across || down || ((strokes >> 14 & 7u) == 0u && abs(3 * i - 2 * j) < 2);
}

// Film and running text, which the motion vectors do not follow. A hologram has none of its own at all.
DEVICE void draw_screen(const Stage& stage, float x, float y, Sample& sample) {
    const Shot& shot = stage.shot;
    const unsigned seed = derive(shot.seed, "screen decal");
    const Vec at = to_decal(shot.decals[DECAL_SCREEN][0], x, y);
    const float half_height = uniform(seed, "height", 18.f, 65.f), time = elapsed(shot.view.clock);
    if (fabsf(at.x) > 1.5f * half_height || fabsf(at.y) > half_height ||
        sample.hit.depth < shot.decals[DECAL_SCREEN][0].depth)
        return;
    const unsigned scene = hash(seed, unsigned(int(floorf(time / uniform(seed, "scene length", 15.f, 90.f)))));
    const float pace = log_uniform(scene, "pace", .1f, 4.f), zoom = log_uniform(scene, "zoom", .001f, .006f);
    const int film = pick_texture(scene, "film", chance(scene, "photo", .6f) ? FAMILY_PHOTO : FAMILY_SIGN);
    const float bend = log_uniform(scene, "bend", .02f, 6.f) * sine(.013f * (at.y + at.x) + .02f * time);
    const Vec texel = sample_round(stage.bank, film, zoom * (at.x + bend + pace * time * spread(scene, "x", 1.f)),
                                   zoom * (at.y + pace * time * spread(scene, "y", .6f)), .5f * zoom)
                          .rgb;
    Vec colour = texel * texel * random_tint(scene, "tint", 1.f);
    const float dot_size = log_uniform(seed, "dot", .7f, 3.f), run = log_uniform(seed, "run", .2f, 4.f) * time;
    if (at.y > half_height * uniform(seed, "text from", -1.2f, .7f)) {
        const bool upwards = chance(seed, "upwards", .25f);
        const bool ink =
            is_ink(seed, (at.x + (upwards ? 0.f : run)) / dot_size, (at.y + (upwards ? run : 0.f)) / dot_size);
        colour = ink != chance(seed, "dark ink", .2f) ? random_tint(seed, "ink", 1.5f)
                                                      : colour * log_uniform(seed, "behind text", .02f, .6f);
    }
    if (chance(seed, "scanlines", .4f))
        colour =
            colour * (.7f + .3f * sine((at.y + time * spread(seed, "roll", .7f)) / uniform(seed, "lines", 2.f, 7.f)));
    colour = colour * log_uniform(seed, "level", .4f, 4.f);
    if (chance(seed, "hologram", .3f))
        return blend_over(colour * random_tint(seed, "glow", 2.f), uniform(seed, "alpha", .25f, .8f), sample);
    make_solid(shot, DECAL_SCREEN, at, sample);
    sample.colour = colour;
    sample.unreliable = float(chance(seed, "masked", .3f));
}

// Hair, or a figure that fades. The game draws each sample wholly or not at all, and means the linear blend.
DEVICE void draw_dithered(const Stage& stage, float x, float y, Sample& sample) {
    const Shot& shot = stage.shot;
    const unsigned seed = derive(shot.seed, "dithered decal");
    const Vec at = to_decal(shot.decals[DECAL_DITHERED][0], x, y);
    const float radius = uniform(seed, "radius", 20.f, 75.f);
    const float inside = 1.f - (square(1.3f * at.x) + square(at.y)) / square(radius);
    if (inside <= 0.f || sample.hit.depth < shot.decals[DECAL_DITHERED][0].depth) return;
    const bool hair = chance(seed, "hair", .55f);
    const float zoom = log_uniform(seed, "zoom", .001f, .004f), curl = 6.f * sine(.006f * at.y + .002f * at.x);
    const int texture = hair ? pick_texture(seed, "strands", FAMILY_SOIL) : pick_surface(seed, "skin", .3f);
    const Vec texel =
        sample_round(stage.bank, texture, zoom * (at.x + curl), zoom * at.y * (hair ? .06f : 1.f), .5f * zoom).rgb;
    const float strand = texel.y / (average_colour(stage.bank, texture).y + .01f);
    const float alpha =
        hair ? clamp01(uniform(seed, "density", .8f, 2.5f) * sqrtf(inside) * (2.f * strand - 1.3f + .5f * inside))
             : clamp01(.5f +
                       .6f * wave(shot.view.clock, log_uniform(seed, "fade", .003f, .03f), uniform(seed, "phase")));
    const Vec colour = (hair ? splat(.2f * square(square(strand))) : texel * texel) * random_tint(seed, "tint", 1.2f) *
                       log_uniform(seed, "level", .15f, 3.f);
    if (stage.draw.exact) {
        sample.colour = mix(sample.colour, colour, alpha);
    } else if (alpha > stage.draw.threshold) {
        make_solid(shot, DECAL_DITHERED, at, sample);
        sample.colour = colour;
    }
}

// Thin strips or small lamps, which go on and off, and a flash that lasts one frame. Some fill the view.
DEVICE void draw_lights(const Stage& stage, float x, float y, Sample& sample) {
    const Shot& shot = stage.shot;
    const unsigned seed = derive(shot.seed, "lights decal");
    const Vec at = to_decal(shot.decals[DECAL_LIGHTS][0], x, y);
    const bool wall = chance(seed, "wall", .15f);
    const float reach = wall ? 1e4f : uniform(seed, "reach", 25.f, 80.f), gap = uniform(seed, "gap", 7.f, 30.f);
    if (fmaxf(fabsf(at.x), fabsf(at.y)) < reach && sample.hit.depth > shot.decals[DECAL_LIGHTS][0].depth) {
        const float slanted = at.x + spread(seed, "slant", .5f) * at.y;
        const float across = gap * (fraction(slanted / gap) - .5f), along = gap * (fraction(at.y / gap) - .5f);
        const float width = log_uniform(seed, "width", .25f, 1.2f);
        const bool lit = chance(seed, "strips", .65f) ? fabsf(across) < width : hypotf(across, along) < 1.7f * width;
        if (lit || wall || chance(seed, "on a panel", .6f)) {
            const float power = log_uniform(seed, "power", 1.f, 60.f) * shot.light.emission;
            make_solid(shot, DECAL_LIGHTS, at, sample);
            sample.colour = splat(log_uniform(seed, "panel", .01f, .2f) * (lit ? 1.4f : 1.f)) +
                            random_tint(seed, "tint", 1.f) * (lit ? power : 0.f);
        }
    }
    if (!shot.light.firing) return;
    const Vec from = to_decal(shot.decals[DECAL_SPARKS][0], x, y) * (1.f / uniform(seed, "flash size", 15.f, 60.f));
    const unsigned shape = hash(seed, unsigned(int(shot.view.clock.frame)));
    const Texel puff =
        sample_round(stage.bank, shot.light.clouds, .2f * from.x + uniform(shape, "u"), .2f * from.y, .002f);
    add_light(Vec{1.6f, .9f, .35f} * (8.f * square(clamp01(2.f * puff.alpha - length(from)))), sample);
}

// Three sheets of streaks. Slow, short ones are snow.
DEVICE void draw_rain(const Shot& shot, float x, float y, Sample& sample) {
    const unsigned seed = derive(shot.seed, "rain");
    const bool snow = chance(seed, "snow", .2f);
    const float slant = spread(seed, "slant", .5f), time = elapsed(shot.view.clock);
    const Vec colour = (shot.light.ambient + splat(.15f)) * log_uniform(seed, "level", 1.f, 9.f);
#pragma unroll 1
    for (int sheet = 2; sheet >= 0; --sheet) {
        if (sample.hit.depth < 1.f + 4.f * float(sheet)) continue;
        const float size = log_uniform(seed, "size", 1.f, 3.f) / (1.f + .6f * float(sheet));
        const float speed =
            size * (snow ? log_uniform(seed, "speed", .5f, 4.f) : log_uniform(seed, "speed", 6.f, 35.f));
        const float length = size * (snow ? 2.f : log_uniform(seed, "length", 8.f, 35.f));
        const float gap = size * log_uniform(seed, "gap", 4.f, 16.f);
        const float across = (x + slant * y + time * shot.rig.pace * spread(seed, "drift", 1.f)) / gap;
        const unsigned column = hash(hash(seed, sheet), unsigned(int(floorf(across))));
        const float period = length * log_uniform(seed, "period", 2.f, 8.f) + 12.f;
        const float along =
            (y - time * speed * uniform(column, "speed", .7f, 1.3f)) / period + uniform(column, "phase");
        const unsigned drop = hash(column, unsigned(int(floorf(along))));
        const float off = gap * (fraction(across) - uniform(drop, "place", .2f, .8f)) / (size * (snow ? 1.2f : .7f));
        const float ends = 2.f * fraction(along) * period / (length * uniform(drop, "length", .6f, 1.4f)) - 1.f;
        const float alpha = clamp01(2.f - 2.f * off * off) * clamp01(2.f - 2.f * ends * ends);
        blend_over(colour, alpha * uniform(seed, "alpha", .2f, .8f) * uniform(drop, "alpha", .4f, 1.f), sample);
    }
}

// A fountain of glowing streaks.
DEVICE void draw_sparks(const Shot& shot, float x, float y, Sample& sample) {
    const unsigned seed = derive(shot.seed, "sparks");
    const Vec at = to_decal(shot.decals[DECAL_SPARKS][0], x, y);
    const float life = uniform(seed, "life", 12.f, 40.f), reach = log_uniform(seed, "reach", 40.f, 170.f);
    if (length(at) > 2.f * reach || sample.hit.depth < shot.decals[DECAL_SPARKS][0].depth) return;
    const float width = log_uniform(seed, "width", .8f, 3.f), stretch = log_uniform(seed, "stretch", .5f, 4.f) / life;
    const float turns = elapsed(shot.view.clock) / life, fan = uniform(seed, "fan", .1f, .5f);
    const Vec fall = {0.f, uniform(seed, "gravity", 0.f, .9f) * reach, 0.f};
    const int count = 8 + pick(seed, "count", 28);
    float glow = 0.f;
#pragma unroll 1
    for (int i = 0; i < count; ++i) {
        const float own = turns + float(i) / float(count), age = fraction(own);
        const unsigned spark = hash(hash(seed, i), unsigned(int(floorf(own))));
        const float bearing = .5f + spread(spark, "bearing", fan);
        const Vec launch = Vec{sine(bearing), cosine(bearing), 0.f} * (reach * uniform(spark, "speed", .3f, 1.f));
        const Vec from_head = at - (launch + fall * age) * age, tail = (launch + fall * (2.f * age)) * -stretch;
        const Vec off = from_head - tail * clamp01(dot(from_head, tail) / (dot(tail, tail) + 1e-6f));
        glow += square(clamp01(1.f - dot(off, off) / square(width))) * (1.f - age);
    }
    const Vec tint = chance(seed, "hot", .65f) ? Vec{1.9f, .85f, .25f} : random_tint(seed, "tint", 2.f);
    add_light(tint * (glow * log_uniform(seed, "power", 1.5f, 40.f)), sample);
}

DEVICE Sample draw_sample(const Stage& stage, Vec ray, float x, float y) {
    const Shot& shot = stage.shot;
    Sample sample = shade(stage, ray);
    if (shot.effects & EFFECT_SCREENS) draw_screen(stage, x, y, sample);
    if (shot.effects & EFFECT_FLICKER) draw_lights(stage, x, y, sample);
    if (shot.effects & EFFECT_DITHER) draw_dithered(stage, x, y, sample);
    if (shot.effects & EFFECT_SPARKS) draw_sparks(shot, x, y, sample);
    if (shot.effects & EFFECT_RAIN) draw_rain(shot, x, y, sample);
    return sample;
}
