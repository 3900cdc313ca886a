// The kernels, in the order in which they run. Each handles a batch of frames.

#define UNSEEN 1e30f
#define SKY_LOG_DEPTH -24.f
#define BRIGHTEST 2000.f

static_assert(sizeof(Shot) <= 4 * SHOT_WORDS && sizeof(Placed) <= 4 * PLACED_WORDS && sizeof(Tile) <= 4 * TILE_WORDS,
              "scratch tables are too small");

DEVICE int tiles_across(int pixels) {
    return (pixels + TILE - 1) / TILE;
}

DEVICE Stage stage_at(const int* shots, const int* placed, const int* tiles, const int* bank, int frame, int x, int y,
                      int width, int height) {
    const int tile = (frame * tiles_across(height) + y / TILE) * tiles_across(width) + x / TILE;
    return {((const Shot*)shots)[frame], (const Placed*)placed + frame * SLOTS, ((const Tile*)tiles)[tile],
            (const unsigned*)bank};
}

// Threads walk an image tile by tile, so that a warp shares its lists.
struct Pixel {
    int frame, x, y;
};

DEVICE Pixel pixel_of(int thread, int width, int height) {
    const int tile = thread / (TILE * TILE), columns = tiles_across(width), rows = tiles_across(height);
    return {tile / (columns * rows), tile % columns * TILE + thread % TILE,
            tile / columns % rows * TILE + thread / TILE % TILE};
}

// Interleaved gradient noise, a Bayer matrix or white noise, each of which moves on with the frame.
DEVICE float dither_threshold(const Shot& shot, int x, int y) {
    const float kind = uniform(shot.seed, "dither kind"), shift = 5.588238f * float(shot.frame % 64);
    if (kind < .55f)
        return fraction(52.982918f * fraction(.06711056f * (float(x) + shift) + .00583715f * (float(y) + shift)));
    if (kind > .8f) return uniform(hash(hash(shot.noise_seed, x), y), "threshold");
    const int mixed = x ^ y, rank = (mixed & 1) << 3 | (y & 1) << 2 | (mixed & 2) | (y & 2) >> 1;
    return (float((rank + 7 * shot.frame) & 15) + .5f) / 16.f;
}

// Linear light to what the game sends: exposed HDR, or its own tone curve and gamma.
DEVICE float encode(const Pipeline& pipeline, float linear) {
    const float exposed = limit(linear * pipeline.exposure, 0.f, BRIGHTEST);
    if (pipeline.hdr) return exposed;
    const float steep = .3f * powf(exposed * 4.f + 1e-9f, pipeline.curve_contrast);
    return powf(clamp01(steep / (1.f + steep) * (1.f + 1.f / pipeline.curve_white)) + 1e-12f, pipeline.curve_gamma);
}

// Rounds as an R11G11B10 or an 8-bit target does.
DEVICE float quantise(const Pipeline& pipeline, float value, float mantissa_steps) {
    if (!pipeline.quantised) return value;
    const float step = pipeline.hdr ? exp2f(floorf(log2f(fmaxf(value, 6.2e-5f)))) / mantissa_steps : 1.f / 255.f;
    return rintf(value / step) * step;
}

DEVICE void store(Half* image, long long pixel, Vec xyz, float w) {
    image[4 * pixel] = to_half(xyz.x);
    image[4 * pixel + 1] = to_half(xyz.y);
    image[4 * pixel + 2] = to_half(xyz.z);
    image[4 * pixel + 3] = to_half(w);
}

KERNEL(direct, const int* requests, int width, int height, int* shots, float* info) {
    Shot& shot = ((Shot*)shots)[thread];
    const bool reset = direct_shot(((const Request*)requests)[thread], width, height, shot);
    float* row = info + 5 * thread;
    row[0] = float(shot.render_width);
    row[1] = float(shot.render_height);
    row[2] = shot.jitter_x;
    row[3] = shot.jitter_y;
    row[4] = float(reset);
}

// Gives each candidate its nearest depth, to sort by, or UNSEEN.
KERNEL(cull, const int* shots, float* depths) {
    const Shot& shot = ((const Shot*)shots)[thread / CANDIDATES];
    const Part part = relative_part(shot, shot.view, int(thread % CANDIDATES));
    depths[thread] = UNSEEN;
    if (part.shape == SHAPE_NONE) return;
    const float nearest = dot(part.pose.centre, shot.view.forward) - extent(part.pose, splat(0.f), shot.view.forward);
    if (in_window(shot, part.pose, shadow_matters(part) ? shadow_sweep(shot, part.pose) : splat(0.f)))
        depths[thread] = nearest;
}

KERNEL(build, const int* shots, const float* sorted_depths, const long long* order, int* table) {
    const int frame = int(thread / SLOTS), rank = frame * CANDIDATES + int(thread % SLOTS);
    const Shot& shot = ((const Shot*)shots)[frame];
    Placed& placed = ((Placed*)table)[thread];
    placed.part.shape = SHAPE_NONE;
    if (sorted_depths[rank] >= UNSEEN) return;
    // One copy of the code poses both frames, so that what stands still has no motion at all.
#pragma unroll 1
    for (int age = 0; age < 2; ++age) {
        const Part part = relative_part(shot, age ? shot.previous : shot.view, int(order[rank]));
        if (age == 0) placed.part = part;
        if (age == 0 || part.shape != SHAPE_NONE) {
            placed.previous = part.pose;
            placed.previous_ripple_phase = part.ripple_phase;
        }
    }
    // The list ends at the first empty slot, so a part that rounding has just taken out of sight stays as a speck.
    if (placed.part.shape == SHAPE_NONE)
        placed.part = make_part(SHAPE_BOX, upright(shot.view.forward * -1.f, splat(.01f), 0.f), Material{}, false);
    place(shot, placed);
}

KERNEL(bin, const int* shots, const int* table, int width, int height, int* tiles) {
    const int columns = tiles_across(width), rows = tiles_across(height), frame = int(thread / (columns * rows));
    fill_tile(((const Shot*)shots)[frame], (const Placed*)table + frame * SLOTS, int(thread % columns),
              int(thread / columns % rows), ((Tile*)tiles)[thread]);
}

KERNEL(draw_inputs, const int* shots, const int* table, const int* tiles, const int* bank, int width, int height,
       int capacity_width, int capacity_height, Half* colour, Half* geometry) {
    const Pixel pixel = pixel_of(int(thread), capacity_width, capacity_height);
    const Shot& shot = ((const Shot*)shots)[pixel.frame];
    if (pixel.x >= shot.render_width || pixel.y >= shot.render_height) return;
    const Pipeline& pipeline = shot.pipeline;
    const float scale_x = float(width) / float(shot.render_width), scale_y = float(height) / float(shot.render_height);
    const float x = (float(pixel.x) + .5f - shot.jitter_x) * scale_x,
                y = (float(pixel.y) + .5f - shot.jitter_y) * scale_y;
    Stage stage = stage_at(shots, table, tiles, bank, pixel.frame, int(limit(x, 0.f, float(width - 1))),
                           int(limit(y, 0.f, float(height - 1))), width, height);
    const Vec ray = ray_through(shot.lens, shot.view, x, y);
    const unsigned grain = hash(hash(shot.noise_seed, pixel.x / pipeline.noise_cell), pixel.y / pipeline.noise_cell);
    stage.draw = {false, dither_threshold(shot, pixel.x, pixel.y), grain};
    const Sample sample = draw_sample(stage, ray, x, y);

    const Vec noisy = sample.colour * (1.f + pipeline.noise * sample.indirect * spread(grain, "grain", 1.5f));
    const Vec sent = {quantise(pipeline, encode(pipeline, noisy.x), 64.f),
                      quantise(pipeline, encode(pipeline, noisy.y), 64.f),
                      quantise(pipeline, encode(pipeline, noisy.z), 32.f)};
    const Vec motion = sample.hit.slot == HIT_DECAL ? sample.decal_motion : motion_of(stage, ray, sample.hit);
    const float log_depth = sample.hit.slot == HIT_SKY
                                ? SKY_LOG_DEPTH
                                : limit(log2f(pipeline.near_plane / sample.hit.depth), SKY_LOG_DEPTH, 0.f);
    const long long index = ((long long)pixel.frame * capacity_height + pixel.y) * capacity_width + pixel.x;
    store(colour, index, sent, pipeline.masks ? sample.unreliable : 0.f);
    store(geometry, index,
          {limit(motion.x / scale_x, -1000.f, 1000.f), limit(motion.y / scale_y, -1000.f, 1000.f), log_depth}, 0.f);
}

// The samples form a rank-1 lattice with generator `stride`, shifted and mirrored by a hash of the pixel.
KERNEL(draw_reference, const int* shots, const int* table, const int* tiles, const int* bank, int width, int height,
       int samples, int stride, Half* reference) {
    const Pixel pixel = pixel_of(int(thread), width, height);
    if (pixel.x >= width || pixel.y >= height) return;
    Stage stage = stage_at(shots, table, tiles, bank, pixel.frame, pixel.x, pixel.y, width, height);
    const Shot& shot = stage.shot;
    const unsigned pattern = hash(hash(1u, pixel.x), pixel.y);
    const float weight = 1.f / float(samples),
                rise = float(chance(pattern, "mirrored", .5f) ? stride : samples - stride) * weight;
    const float first_y = (float(pick(pattern, "shift", samples)) + .5f) * weight;
    Vec sum = splat(0.f);
#pragma unroll 1
    for (int i = 0; i < samples; ++i) {
        const float x = float(pixel.x) + (float(i) + .5f) * weight,
                    y = float(pixel.y) + fraction(first_y + float(i) * rise);
        stage.draw = {true, fraction(first_y + .618034f * float(i)), 0u};
        const Vec linear = draw_sample(stage, ray_through(shot.lens, shot.view, x, y), x, y).colour;
        const Vec sent = {encode(shot.pipeline, linear.x), encode(shot.pipeline, linear.y),
                          encode(shot.pipeline, linear.z)};
        sum = sum + (shot.pipeline.hdr ? Vec{sent.x / (1.f + sent.x), sent.y / (1.f + sent.y), sent.z / (1.f + sent.z)}
                                       : sent);
    }
    store(reference, ((long long)pixel.frame * height + pixel.y) * width + pixel.x, sum * weight, 0.f);
}
