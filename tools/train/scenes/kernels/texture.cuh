// Samples the bank of RGBA8 mip chains as texture hardware does: 8-bit weights, trilinear, anisotropic, repeating.
// The host defines TEXTURE_SIZE, TEXTURE_LEVELS, TEXTURE_TEXELS, TEXTURE_VARIANTS and one FAMILY_* for each kind of
// art.

#define MAX_TAPS 4

// Colour is stored with a gamma of 2.
struct Texel {
    Vec rgb;
    float alpha;
};

// Four channels in 16-bit lanes, so that one multiplication weighs two of them.
struct Lanes {
    unsigned red_blue, green_alpha;
};

// Texture coordinates and their change over one pixel, mip bias included.
struct Footprint {
    float u, v, du_dx, dv_dx, du_dy, dv_dy;
};

DEVICE int pick_texture(unsigned seed, Name name, int family) {
    return family * TEXTURE_VARIANTS + pick(seed, name, TEXTURE_VARIANTS);
}

DEVICE Lanes unpack(unsigned rgba) {
    return {rgba & 0x00ff00ffu, (rgba >> 8) & 0x00ff00ffu};
}

DEVICE Lanes blend(Lanes a, Lanes b, unsigned weight) {
    const unsigned rest = 256u - weight;
    return {((a.red_blue * rest + b.red_blue * weight + 0x00800080u) >> 8) & 0x00ff00ffu,
            ((a.green_alpha * rest + b.green_alpha * weight + 0x00800080u) >> 8) & 0x00ff00ffu};
}

DEVICE Texel to_texel(Lanes sum, int taps) {
    const float scale = 1.f / (255.f * float(taps));
    return {Vec{float(sum.red_blue & 0xffffu), float(sum.green_alpha & 0xffffu), float(sum.red_blue >> 16)} * scale,
            float(sum.green_alpha >> 16) * scale};
}

DEVICE Lanes bilinear(const unsigned* bank, int texture, int level, float u, float v) {
    const int size = TEXTURE_SIZE >> level, wrap = size - 1;
    const unsigned start =
        unsigned(texture) * TEXTURE_TEXELS + 4u * unsigned(TEXTURE_SIZE * TEXTURE_SIZE - size * size) / 3u;
    const int x = int(u * float(size << 8)) - 128, y = int(v * float(size << 8)) - 128;
    const unsigned left = (x >> 8) & wrap, right = (left + 1) & wrap;
    const unsigned top = start + ((y >> 8) & wrap) * size, bottom = start + (((y >> 8) + 1) & wrap) * size;
    return blend(blend(unpack(bank[top + left]), unpack(bank[top + right]), x & 255),
                 blend(unpack(bank[bottom + left]), unpack(bank[bottom + right]), x & 255), y & 255);
}

DEVICE Vec average_colour(const unsigned* bank, int texture) {
    return to_texel(unpack(bank[(texture + 1) * TEXTURE_TEXELS - 1]), 1).rgb;
}

// Filters over `taps` points spaced by (du, dv). Levels blend over half of their range only, as drivers do to save
// fetches.
DEVICE Texel sample_line(const unsigned* bank, int texture, float lod, float u, float v, float du, float dv, int taps) {
    lod = limit(lod + .25f, 0.f, TEXTURE_LEVELS - 1.f);
    const int level = int(lod);
    const unsigned coarse_weight = unsigned(256.f * clamp01(2.f * (lod - float(level)) - 1.f));
    u = clamp01(fraction(u - .5f * float(taps - 1) * du));
    v = clamp01(fraction(v - .5f * float(taps - 1) * dv));
    Lanes sum = {0u, 0u};
#pragma unroll 1
    for (int tap = 0; tap < taps; ++tap, u += du, v += dv) {
        Lanes value = bilinear(bank, texture, level, u, v);
        if (coarse_weight) value = blend(value, bilinear(bank, texture, level + 1, u, v), coarse_weight);
        sum = {sum.red_blue + value.red_blue, sum.green_alpha + value.green_alpha};
    }
    return to_texel(sum, taps);
}

// `width` is the filter's, in texture repeats.
DEVICE Texel sample_round(const unsigned* bank, int texture, float u, float v, float width) {
    return sample_line(bank, texture, log2f(width * TEXTURE_SIZE + 1e-6f), u, v, 0.f, 0.f, 1);
}

DEVICE Texel sample_anisotropic(const unsigned* bank, int texture, Footprint at, float anisotropy) {
    const float along_x = square(at.du_dx) + square(at.dv_dx), along_y = square(at.du_dy) + square(at.dv_dy);
    const float major = sqrtf(fmaxf(along_x, along_y)) + 1e-9f;
    const float area = fabsf(at.du_dx * at.dv_dy - at.du_dy * at.dv_dx);
    const float minor = fmaxf(fmaxf(area / major, major / anisotropy), 1.f / TEXTURE_SIZE);
    // A bilinear tap is two texels wide, so half of the hardware's taps cover the line.
    const int taps = int(limit(.5f * major / minor + .9f, 1.f, MAX_TAPS));
    const float step = 1.f / float(taps);
    const float du = limit((along_x > along_y ? at.du_dx : at.du_dy) * step, -1.f, 1.f);
    const float dv = limit((along_x > along_y ? at.dv_dx : at.dv_dy) * step, -1.f, 1.f);
    return sample_line(bank, texture, log2f(minor * TEXTURE_SIZE), at.u, at.v, du, dv, taps);
}
