// Everything that one frame shares: its cut, jitter, camera, weather and what its world is made of.

// One row of the host's table.
struct Request {
    int seed, frame, hdr, still, loop, render_width, render_height, effects;
};

struct Lighting {
    Vec sun_direction, sun, ambient, bounce, zenith, horizon, lamp;
    float night;     // 0 by day, 1 when lamps and windows shine.
    float fog;       // Extinction per metre.
    float penumbra;  // Metres.
    float dapple;    // Depth of the moving shade from an unseen canopy.
    float dapple_shift, cloud_cover, cloud_shift;
    int clouds, canopy, surroundings;
    Vec torch, torch_position;  // A light that moves and flickers near the camera's subject.
    float flash;                // Gain of all light, which drifts or jumps in a few shots.
    float emission;             // Gain of what glows, which may be switched.
    bool firing;                // A muzzle flashes in this frame.
};

struct Land {
    float lane;                                             // Half width of the clear lane.
    float setback;                                          // From the lane to the first buildings.
    float lamp_spacing, lamp_height;                        // Lamp posts line the lane.
    float ceiling;                                          // Height, or 0 outdoors.
    float grass, bushes, trees, buildings, props, traffic;  // Share of the places that are taken.
    float wind;
    float ground_repeat, road_repeat, road_gloss, relief;  // Repeats are per metre.
    float water, water_shift;                              // Share of the ground that is flooded.
    int soil, patches, road, roof, bumps;
    bool markings;
    Vec ground_tint, road_tint;
};

// How the imagined game renders and encodes its picture.
struct Pipeline {
    float footprint;  // Output pixels over which textures are filtered.
    float anisotropy, near_plane, exposure, noise;
    float curve_contrast, curve_white, curve_gamma;
    float texture_scale, texture_contrast, saturation;  // Some games have coarse or painted art.
    int noise_cell;
    bool hdr, quantised, masks, wind_has_motion;
};

// A flat thing before the scene, for effects.cuh: its place, turn and size in the window.
struct Decal {
    float x, y, cosine, sine, scale, depth;
};

enum { DECAL_SCREEN, DECAL_DITHERED, DECAL_LIGHTS, DECAL_SPARKS, DECALS };

struct Shot {
    unsigned seed, noise_seed;
    int frame, effects;
    Decal decals[DECALS][2];  // Now, and a frame ago.
    int render_width, render_height;
    float jitter_x, jitter_y;
    Lens lens;
    Rig rig;
    View view, previous;
    Lighting light;
    Land land;
    Pipeline pipeline;
};

DEVICE float halton(int index, int base) {
    float value = 0.f, weight = 1.f;
    for (; index > 0; index /= base) {
        weight /= float(base);
        value += weight * float(index % base);
    }
    return value;
}

DEVICE void choose_jitter(unsigned seed, int frame, float ratio, Shot& shot) {
    const float kind = uniform(seed, "jitter kind");
    const int phases = kind < .78f ? int(fmaxf(8.f * ratio * ratio + .5f, 8.f)) : 8 << pick(seed, "jitter phases", 5);
    const unsigned step = unsigned(frame + pick(seed, "jitter start", 1024));
    float x = halton(int(step % unsigned(phases)) + 1, 2), y = halton(int(step % unsigned(phases)) + 1, 3);
    if (kind > .97f) {
        x = uniform(hash(seed, step), "x");
        y = uniform(hash(seed, step), "y");
    } else if (kind > .92f) {  // R2, in 32-bit fixed point.
        x = to_unit_interval(step * 3242174889u);
        y = to_unit_interval(step * 2447445414u);
    }
    // Engines differ in which way their axes point.
    shot.jitter_x = (x - .5f) * (chance(seed, "mirror x", .15f) ? -1.f : 1.f);
    shot.jitter_y = (y - .5f) * (chance(seed, "mirror y", .3f) ? -1.f : 1.f);
}

DEVICE Lighting choose_lighting(unsigned seed, Clock clock, bool indoors) {
    Lighting light;
    const bool night = chance(seed, "night", indoors ? .6f : .27f), overcast = chance(seed, "overcast", .15f);
    const float height = uniform(seed, "sun height", .05f, .2f);
    const Vec warmth = mix({1.25f, .85f, .5f}, {1.05f, 1.f, .9f}, clamp01(height * 10.f - .5f));
    const float level = night ? log_uniform(seed, "moon", .08f, .5f) : 1.f;
    const Vec air = random_tint(seed, "air", chance(seed, "alien", .2f) ? .9f : .2f) * level;
    light.night = night ? 1.f : chance(seed, "dusk", .2f) ? .3f : 0.f;
    light.sun_direction = heading(uniform(seed, "sun bearing")) * cosine(height) + Vec{0.f, sine(height), 0.f};
    light.sun =
        (night ? Vec{.6f, .8f, 1.2f} : warmth) * (level * (overcast ? .5f : log_uniform(seed, "sun", 1.3f, 3.5f)));
    light.ambient = air * Vec{.85f, 1.f, 1.2f} * (overcast ? .9f : log_uniform(seed, "ambient", .22f, .8f));
    light.bounce = light.ambient * Vec{.6f, .5f, .35f};
    const float sky = log_uniform(seed, "sky", .5f, 1.8f) * (night ? .25f : 1.f);
    light.zenith = air * (overcast ? Vec{.6f, .65f, .7f} : Vec{.15f, .35f, .85f}) * sky;
    light.horizon = air * mix({.65f, .8f, 1.f}, warmth, uniform(seed, "haze")) * sky;
    light.lamp = random_tint(seed, "lamp", .5f) * Vec{1.25f, .95f, .6f} *
                 (light.night * log_uniform(seed, "lamp power", 1.f, 5.f));
    light.fog =
        chance(seed, "foggy", .08f) ? log_uniform(seed, "fog", .004f, .025f) : log_uniform(seed, "fog", .0001f, .002f);
    light.penumbra = log_uniform(seed, "penumbra", .015f, .2f);
    light.dapple = chance(seed, "dappled", .18f) ? uniform(seed, "dapple", .6f, 1.f) : 0.f;
    light.dapple_shift =
        log_uniform(seed, "dapple speed", 5e-5f, 2e-3f) * sway(derive(seed, "dapple sway"), clock, 60.f, 300.f);
    light.cloud_cover = uniform(seed, "cloud cover", .25f, .75f);
    light.cloud_shift = log_uniform(seed, "cloud speed", 3e-6f, 3e-4f) * elapsed(clock);
    light.clouds = pick_texture(seed, "clouds", FAMILY_CLOUD);
    light.surroundings =
        pick_texture(seed, "surroundings", chance(seed, "mirrors town", .5f) ? FAMILY_FACADE : FAMILY_PHOTO);
    light.canopy = pick_texture(seed, "canopy", FAMILY_LEAVES);
    return light;
}

DEVICE void choose_changing_light(unsigned seed, const Rig& rig, const View& view, Lighting& light) {
    const Clock clock = view.clock;
    const float orbit = cycle(clock, log_uniform(seed, "torch orbit", .001f, .015f), uniform(seed, "torch phase"));
    const float flicker =
        wave(clock, log_uniform(seed, "flicker rate", .01f, .15f), 0.f) * log_uniform(seed, "flicker", .03f, 4.f);
    const float power =
        chance(seed, "torch", .06f + .2f * light.night) ? log_uniform(seed, "torch power", 2.f, 15.f) : 0.f;
    light.torch = random_tint(seed, "torch tint", 1.5f) * (power * clamp01(.6f + flicker));
    light.torch_position = Vec{view.eye.x, 1.5f, view.eye.z} + view.gaze * rig.subject_distance + heading(orbit) * 2.5f;
    const float swing = wave(clock, log_uniform(seed, "flash rate", .004f, .025f), uniform(seed, "flash phase")) *
                        log_uniform(seed, "flash abruptness", 1.f, 20.f);
    light.flash =
        chance(seed, "flashes", .05f) ? exp2f(uniform(seed, "flash stops", .1f, .7f) * limit(swing, -1.f, 1.f)) : 1.f;
}

DEVICE int pick_surface(unsigned seed, Name name, float natural) {
    const unsigned own = derive(seed, name);
    const int family = chance(own, "natural", natural) ? (chance(own, "stones", .4f) ? FAMILY_STONES : FAMILY_SOIL)
                       : chance(own, "photo", .2f)     ? FAMILY_PHOTO
                       : chance(own, "panels", .3f)    ? FAMILY_PANELS
                                                       : FAMILY_MASONRY;
    return pick_texture(own, "variant", family);
}

DEVICE float abundance(unsigned seed, Name name, float presence) {
    const unsigned own = derive(seed, name);
    return chance(own, "present", presence) ? uniform(own, "share", .25f, 1.f) : 0.f;
}

DEVICE bool is_town(unsigned seed) {
    return chance(seed, "town", .48f);
}

DEVICE Land choose_land(unsigned seed, Clock clock, float eye_height) {
    Land land;
    const bool town = is_town(seed), indoors = town && eye_height < 4.f && chance(seed, "indoors", .2f);
    land.lane = log_uniform(seed, "lane width", 1.6f, 6.f);
    land.setback = town ? log_uniform(seed, "setback", 3.f, 25.f) : uniform(seed, "setback", 10.f, 35.f);
    land.ceiling = indoors ? eye_height + uniform(seed, "ceiling", 1.5f, 5.f) : 0.f;
    land.lamp_spacing = uniform(seed, "lamp spacing", 7.f, 18.f);
    land.lamp_height = indoors ? land.ceiling - .4f : uniform(seed, "lamp height", 3.6f, 6.5f);
    land.grass = abundance(seed, "grass", town ? .2f : .85f);
    land.bushes = abundance(seed, "bushes", town ? .3f : .75f) * (town ? .3f : 1.f);
    land.trees = indoors ? 0.f : abundance(seed, "trees", town ? .65f : .95f) * (town ? .5f : 1.f);
    land.buildings = town ? uniform(seed, "buildings", .6f, 1.f) : .3f * abundance(seed, "buildings", .7f);
    land.props = abundance(seed, "props", .9f) * (town ? .7f : .4f);
    land.traffic = abundance(seed, "traffic", .8f);
    if (chance(seed, "sparse", .25f)) {
        land.grass = 0.f;
        land.bushes *= .15f;
        land.trees *= .2f;
        land.props *= .4f;
    }
    land.wind = chance(seed, "calm", .15f) ? 0.f : log_uniform(seed, "wind", .01f, .15f);
    land.ground_repeat = log_uniform(seed, "ground repeat", .13f, .8f);
    land.road_repeat = log_uniform(seed, "road repeat", .13f, .8f);
    land.road_gloss = chance(seed, "wet", .3f) ? uniform(seed, "road gloss", .2f, 1.f) : 0.f;
    land.relief = chance(seed, "bumpy", .5f) ? uniform(seed, "relief", .2f, 1.f) : 0.f;
    land.water = !indoors && chance(seed, "flooded", .12f) ? uniform(seed, "water", .4f, .8f) : 0.f;
    land.water_shift = log_uniform(seed, "current", 2e-4f, 3e-3f) * elapsed(clock);
    land.soil = pick_surface(seed, "soil", town ? .25f : 1.f);
    land.patches = pick_surface(seed, "patches", town ? .5f : .9f);
    land.road = pick_surface(seed, "road", .55f);
    land.roof = pick_surface(seed, "roof", .1f);
    land.bumps = pick_texture(seed, "bumps", FAMILY_RELIEF);
    land.markings = chance(seed, "markings", .4f);
    land.ground_tint = random_tint(seed, "ground tint", .4f);
    land.road_tint = random_tint(seed, "road tint", .25f) * uniform(seed, "road shade", .4f, 1.2f);
    return land;
}

DEVICE Pipeline choose_pipeline(unsigned seed, float ratio, bool hdr) {
    Pipeline pipeline;
    const float bias = uniform(seed, "mip bias");
    pipeline.footprint = bias < .72f   ? .5f
                         : bias < .86f ? 1.f
                         : bias < .93f ? ratio
                                       : log_uniform(seed, "footprint", .35f, 1.f);
    pipeline.anisotropy = chance(seed, "low anisotropy", .15f) ? float(1 << pick(seed, "anisotropy", 3))
                                                               : uniform(seed, "anisotropy", 8.f, 12.f);
    pipeline.near_plane = log_uniform(seed, "near plane", .02f, NEAREST_DEPTH);
    pipeline.exposure = log_uniform(seed, "exposure", .65f, 1.6f);
    pipeline.noise = chance(seed, "noisy", .12f) ? log_uniform(seed, "noise", .05f, .6f) : 0.f;
    pipeline.noise_cell = chance(seed, "half-size noise", .25f) ? 2 : 1;
    pipeline.curve_contrast = uniform(seed, "contrast", 1.f, 1.5f);
    pipeline.curve_white = log_uniform(seed, "white", 2.f, 30.f);
    pipeline.curve_gamma = 1.f / uniform(seed, "gamma", 2.f, 2.4f);
    pipeline.texture_scale = chance(seed, "coarse art", .3f) ? log_uniform(seed, "texture scale", .2f, .7f) : 1.f;
    pipeline.texture_contrast = chance(seed, "painted art", .3f) ? uniform(seed, "texture contrast", .25f, .8f) : 1.f;
    pipeline.saturation = fminf(uniform(seed, "saturation", .45f, 1.3f), 1.f);
    pipeline.hdr = hdr;
    pipeline.quantised = chance(seed, "quantised", .5f);
    pipeline.masks = chance(seed, "masks", .25f);
    pipeline.wind_has_motion = chance(seed, "wind has motion", .88f);
    return pipeline;
}

// It sways about as fast as the scene behind it.
DEVICE Decal decal_at(unsigned seed, const Lens& lens, const Rig& rig, Clock clock) {
    const float speed =
        chance(seed, "fixed", .15f) ? 0.f : fminf(rig.pace, 5.f) * log_uniform(seed, "speed", .2f, 1.5f);
    const float turn = spread(seed, "turn", .08f) + 4e-4f * speed * sway(derive(seed, "roll"), clock, 40.f, 150.f);
    return {lens.width * uniform(seed, "x", .2f, .8f) + speed * sway(derive(seed, "sideways"), clock, 50.f, 160.f),
            lens.height * uniform(seed, "y", .2f, .8f) + .5f * speed * sway(derive(seed, "bob"), clock, 20.f, 120.f),
            cosine(turn),
            sine(turn),
            exp2f(3e-3f * speed * sway(derive(seed, "approach"), clock, 60.f, 200.f)),
            log_uniform(seed, "depth", .7f, fmaxf(.4f * rig.subject_distance, 1.5f))};
}

// What the effects change in the world itself.
DEVICE void apply_effects(Shot& shot) {
    const unsigned seed = derive(shot.seed, "effects");
    const Clock clock = shot.view.clock;
    Lighting& light = shot.light;
    light.emission = 1.f;
    light.firing = false;
    if (shot.effects & EFFECT_SCREENS) light.cloud_shift *= log_uniform(seed, "storm", 1.f, 30.f);
    if (shot.effects & EFFECT_NOISE) {
        light.penumbra *= log_uniform(seed, "penumbra", 1.5f, 5.f);
        shot.pipeline.noise = log_uniform(seed, "occlusion noise", .05f, .6f);
        shot.land.road_gloss = chance(seed, "wet", .7f) ? uniform(seed, "gloss", .3f, 1.f) : 0.f;
        shot.land.relief = uniform(seed, "relief", .2f, 1.f);
    }
    if (shot.effects & EFFECT_FLICKER) {
        const unsigned instant = hash(seed, unsigned(int(clock.frame)));
        const bool is_on = wave(clock, log_uniform(seed, "switch rate", .008f, .05f), uniform(seed, "phase")) > -.3f;
        light.emission = chance(seed, "switched", .7f) ? float(is_on) : uniform(instant, "emission", .3f, 1.f);
        light.lamp = light.lamp * (.15f + .85f * light.emission);
        light.firing = chance(seed, "armed", .35f) && chance(instant, "fires", .25f);
        if (light.firing) light.torch = light.torch + Vec{1.6f, 1.f, .5f} * log_uniform(seed, "muzzle", 1.f, 12.f);
    }
}

DEVICE Clock clock_at(const Request& request, int frame) {
    if (request.still) return {0.f, 0.f};
    return {float(request.loop > 0 ? (frame + request.loop) % request.loop : frame), float(request.loop)};
}

// Returns whether the game asks for a history reset on this frame.
DEVICE bool direct_shot(const Request& request, int width, int height, Shot& shot) {
    const unsigned clip = hash(unsigned(request.seed), 0u);
    const int frame = request.frame;
    const bool creeps = request.effects & EFFECT_CREEPING;
    const bool eventful =
        !request.still && !creeps && request.loop == 0 && unsigned(request.seed) >= FIRST_TRAINING_SEED;
    const int take_length = 48 + pick(clip, "take length", 100),
              into_takes = frame + take_length - 6 - pick(clip, "first cut", 40);
    const int take = eventful && chance(clip, "cuts", .12f) ? into_takes / take_length : 0;
    const bool flagged_cut = take > 0 && into_takes % take_length == 0 && chance(hash(clip, take), "flagged", .5f);
    const bool idle_reset = eventful && chance(hash(clip, frame), "idle reset", .001f);

    const float ratio = float(width) / float(request.render_width);
    shot.seed = hash(derive(clip, "take"), take);
    shot.noise_seed = hash(derive(clip, "noise"), frame);
    shot.render_width = request.render_width;
    shot.render_height = request.render_height;
    shot.frame = frame;
    shot.effects = request.effects;
    choose_jitter(clip, frame, ratio, shot);
    if (shot.effects & EFFECT_UNJITTERED) shot.jitter_x = shot.jitter_y = 0.f;
    choose_framing(shot.seed, float(width), float(height), shot.lens, shot.rig);
    choose_movement(shot.seed, shot.lens, is_town(shot.seed), shot.rig);
    if (creeps) {
        shot.rig.pace = shot.rig.speed = shot.rig.wobble = 0.f;
        shot.rig.pan = log_uniform(shot.seed, "creep", .008f, .08f) / (TAU * shot.lens.focal);
    }
    // One copy of the code serves both frames, so that a still camera is the same in both to the last bit.
#pragma unroll 1
    for (int age = 0; age < 2; ++age) {
        View& view = age ? shot.previous : shot.view;
        view = view_at(shot.lens, shot.rig, clock_at(request, frame - age));
        if (creeps) view.clock = {0.f, 0.f};
        for (int decal = 0; decal < DECALS; ++decal)
            shot.decals[decal][age] =
                decal_at(hash(derive(shot.seed, "props"), decal), shot.lens, shot.rig, view.clock);
    }
    shot.land = choose_land(shot.seed, shot.view.clock, shot.rig.height);
    shot.light = choose_lighting(shot.seed, shot.view.clock, shot.land.ceiling > 0.f);
    choose_changing_light(shot.seed, shot.rig, shot.view, shot.light);
    shot.pipeline = choose_pipeline(clip, ratio, request.hdr != 0);
    apply_effects(shot);
    return frame == 0 || flagged_cut || idle_reset;
}
