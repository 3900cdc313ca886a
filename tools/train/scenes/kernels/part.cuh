// A part is one primitive: a unit shape under an affine pose, with a material.

enum Shape { SHAPE_NONE, SHAPE_CARD, SHAPE_BOX, SHAPE_BALL, SHAPE_ROD, SHAPE_SPRITE };

// What removes pieces of a card. All but the texture's alpha stand for real geometry, which no mip map softens.
enum Cutout { CUT_NONE, CUT_ALPHA, CUT_BARS, CUT_LATTICE, CUT_RINGS };

// The axes are half extents. Cards lie in the xy plane, and rods run along y.
struct Pose {
    Vec centre, x, y, z;
};

struct Material {
    Vec tint;
    int texture;
    Vec repeat;     // Texture repeats across the part, along each axis.
    float pattern;  // 0 is plain paint, 1 the texture.
    float shift;    // Along u. Motion vectors know nothing of it.
    float gloss, sharpness, relief;
    float glow;     // Emission, in proportion to the colour.
    float windows;  // Emission where the texture's alpha is set.
    float opacity;  // Of a sprite; 0 adds light.
    bool animated;
};

struct Part {
    Pose pose;
    int shape, cutout;
    float bar_width;             // Share of a cutout's period that is solid.
    float ripple, ripple_phase;  // Bends a card sideways.
    Material material;
    bool casts_shadow, wind_blown;
};

DEVICE Vec to_world(const Pose& pose, Vec local) {
    return pose.centre + pose.x * local.x + pose.y * local.y + pose.z * local.z;
}

DEVICE Pose upright(Vec centre, Vec half, float yaw) {
    return {centre, heading(yaw + .25f) * half.x, {0.f, half.y, 0.f}, heading(yaw) * half.z};
}

DEVICE Pose standing(Vec foot, Vec half, float yaw) {
    return upright(foot + Vec{0.f, half.y, 0.f}, half, yaw);
}

// Turns a pose about its own z axis.
DEVICE Pose rolled(Pose pose, float turns) {
    const Vec x = unit(pose.x), y = unit(pose.y);
    const float c = cosine(turns), s = sine(turns);
    return {pose.centre, (x * c + y * s) * length(pose.x), (y * c - x * s) * length(pose.y), pose.z};
}

// Turns a pose about its own x axis.
DEVICE Pose pitched(Pose pose, float turns) {
    const Pose turned = rolled({pose.centre, pose.y, pose.z, pose.x}, turns);
    return {pose.centre, pose.x, turned.x, turned.y};
}

DEVICE Pose between(Vec from, Vec to, float radius) {
    const Vec half = (to - from) * .5f, side = unit(cross(half, {.8f, .013f, .6f}));
    return {from + half, side * radius, half, unit(cross(side, half)) * radius};
}

// Places a pose that is given in the frame of a parent.
DEVICE Pose inside(const Pose& parent, Pose pose) {
    const Pose linear = {splat(0.f), parent.x, parent.y, parent.z};
    return {to_world(parent, pose.centre), to_world(linear, pose.x), to_world(linear, pose.y),
            to_world(linear, pose.z)};
}

DEVICE Material textured(int texture, Vec tint, Vec repeat) {
    Material material = {};
    material.tint = tint;
    material.texture = texture;
    material.repeat = repeat;
    material.pattern = 1.f;
    return material;
}

DEVICE void polish(unsigned seed, float likelihood, Material& material) {
    material.gloss = chance(seed, "glossy", likelihood) ? uniform(seed, "gloss", .2f, 1.f) : 0.f;
    material.sharpness = log_uniform(seed, "sharpness", 20.f, 1500.f);
    material.relief = chance(seed, "relief", .3f) ? uniform(seed, "relief depth", .1f, .9f) : 0.f;
}

// Stone, brick, wood or sheet metal, at a plausible scale for a part of half extents `half`.
DEVICE Material building_material(unsigned seed, Vec half, float natural) {
    Material material = textured(pick_surface(seed, "surface", natural),
                                 random_tint(seed, "tint", .4f) * log_uniform(seed, "shade", .6f, 1.6f),
                                 half * log_uniform(seed, "repeat", .4f, 2.f));
    material.shift = uniform(seed, "shift");
    material.pattern = fminf(uniform(seed, "pattern", .3f, 3.f), 1.f);
    polish(seed, .2f, material);
    return material;
}

DEVICE Material paintwork(unsigned seed) {
    const int family = chance(seed, "livery", .5f)  ? FAMILY_SIGN
                       : chance(seed, "photo", .4f) ? FAMILY_PHOTO
                                                    : FAMILY_PANELS;
    Material material = textured(
        pick_texture(seed, "decal", family),
        random_tint(seed, "paint", chance(seed, "vivid", .5f) ? 2.5f : .3f) * log_uniform(seed, "shade", .3f, 2.f),
        splat(log_uniform(seed, "repeat", .15f, 1.f)));
    material.shift = uniform(seed, "shift");
    material.pattern = chance(seed, "plain", .35f) ? .1f : 1.f;
    polish(seed, .7f, material);
    return material;
}

// Dark iron, bright paint or anything between.
DEVICE Material metalwork(unsigned seed) {
    Material material = textured(pick_texture(seed, "rust", FAMILY_SOIL),
                                 random_tint(seed, "paint", .6f) * log_uniform(seed, "shade", .06f, 3.f), splat(.3f));
    material.pattern = .3f;
    polish(seed, .5f, material);
    material.relief = 0.f;
    return material;
}

DEVICE Material emitter(Vec colour) {
    Material material = textured(0, colour, splat(.01f));
    material.pattern = 0.f;
    material.glow = 4.f;
    return material;
}

DEVICE Part make_part(int shape, Pose pose, Material material, bool casts_shadow = true) {
    Part part = {};
    part.shape = shape;
    part.pose = pose;
    part.material = material;
    part.casts_shadow = casts_shadow;
    return part;
}

// A blended puff that faces the camera and writes neither depth nor motion.
DEVICE Part make_sprite(const View& view, Vec centre, float radius, float roll, Material material) {
    return make_part(SHAPE_SPRITE, rolled({centre, view.right * radius, view.down * radius, view.forward}, roll),
                     material, false);
}
