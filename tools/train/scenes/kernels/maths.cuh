// Vectors, small numeric helpers and seeded random draws.

#define PI 3.14159265f
#define TAU 6.28318531f

struct Vec {
    float x, y, z;
};

DEVICE Vec operator+(Vec a, Vec b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
DEVICE Vec operator-(Vec a, Vec b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}
DEVICE Vec operator*(Vec a, Vec b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}
DEVICE Vec operator*(Vec a, float k) {
    return {a.x * k, a.y * k, a.z * k};
}
DEVICE Vec splat(float k) {
    return {k, k, k};
}
DEVICE float dot(Vec a, Vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
DEVICE Vec cross(Vec a, Vec b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
DEVICE float length(Vec a) {
    return sqrtf(dot(a, a));
}
DEVICE Vec unit(Vec a) {
    return a * (1.f / sqrtf(dot(a, a) + 1e-30f));
}
DEVICE Vec mix(Vec a, Vec b, float k) {
    return a + (b - a) * k;
}

// Also turns a NaN into `low`.
DEVICE float limit(float x, float low, float high) {
    return fminf(fmaxf(x, low), high);
}
DEVICE float clamp01(float x) {
    return limit(x, 0.f, 1.f);
}
DEVICE float square(float x) {
    return x * x;
}
DEVICE float fraction(float x) {
    return x - floorf(x);
}
DEVICE float nonzero(float x) {
    return fabsf(x) < 1e-12f ? 1e-12f : x;
}
DEVICE int lesser(int a, int b) {
    return a < b ? a : b;
}

// Angles are in turns wherever they grow with time, so that they reduce exactly.
DEVICE float sine(float turns) {
    return sinf(TAU * (turns - rintf(turns)));
}
DEVICE float cosine(float turns) {
    return sine(turns + .25f);
}
DEVICE Vec heading(float turns) {
    return {sine(turns), 0.f, cosine(turns)};
}

DEVICE unsigned hash(unsigned seed, unsigned key) {
    unsigned h = (seed ^ (seed >> 15)) * 0x9e3779b1u + key * 0x85ebca77u + 0x27d4eb2fu;
    h = (h ^ (h >> 16)) * 0x85ebca6bu;
    h = (h ^ (h >> 13)) * 0xc2b2ae35u;
    return h ^ (h >> 16);
}

DEVICE float to_unit_interval(unsigned bits) {
    return float(bits >> 8) * (1.f / 16777216.f);
}

// Draws are keyed by a name, not by their order: compilers evaluate arguments in different orders, and a new draw
// must leave the others as they were. The name folds to a constant.
struct Name {
    unsigned key = 0;
    template <int N>
    DEVICE constexpr Name(const char (&text)[N]) {
        for (int i = 0; i < N - 1; ++i) key = key * 131u + unsigned(text[i]);
    }
};

DEVICE unsigned derive(unsigned seed, Name name) {
    return hash(seed, name.key);
}

DEVICE float uniform(unsigned seed, Name name, float low = 0.f, float high = 1.f) {
    return low + (high - low) * to_unit_interval(derive(seed, name));
}

DEVICE float spread(unsigned seed, Name name, float reach) {
    return uniform(seed, name, -reach, reach);
}

DEVICE float log_uniform(unsigned seed, Name name, float low, float high) {
    return low * exp2f(log2f(high / low) * uniform(seed, name));
}

DEVICE bool chance(unsigned seed, Name name, float probability) {
    return uniform(seed, name) < probability;
}

DEVICE int pick(unsigned seed, Name name, int count) {
    return int((derive(seed, name) >> 4) % unsigned(count));
}

// A colour around white whose channels stray by up to `stops`.
DEVICE Vec random_tint(unsigned seed, Name name, float stops) {
    const unsigned own = derive(seed, name);
    const Vec tint = {exp2f(spread(own, "r", stops)), exp2f(spread(own, "g", .7f * stops)),
                      exp2f(spread(own, "b", stops))};
    return tint * (3.f / (tint.x + tint.y + tint.z));
}

DEVICE Vec random_offset(unsigned seed, Name name) {
    const unsigned own = derive(seed, name);
    return {spread(own, "x", 1.f), spread(own, "y", 1.f), spread(own, "z", 1.f)};
}
