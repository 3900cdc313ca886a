// Time and the camera. The world is in metres with y up, and the camera travels along a clear lane on the z axis.

#define NEAREST_DEPTH .15f

struct Clock {
    float frame;
    float loop;  // Frames after which everything repeats, or 0.
};

// Position in a cycle, in turns. In a loop the rate is rounded to whole cycles.
DEVICE float cycle(Clock clock, float turns_per_frame, float phase) {
    if (clock.loop > 0.f)
        turns_per_frame =
            copysignf(fmaxf(rintf(fabsf(turns_per_frame) * clock.loop), 1.f), turns_per_frame) / clock.loop;
    return fraction(clock.frame * turns_per_frame) + phase;
}

DEVICE float wave(Clock clock, float turns_per_frame, float phase) {
    return sine(cycle(clock, turns_per_frame, phase));
}

// Frames of steady travel; in a loop, there and back.
DEVICE float elapsed(Clock clock) {
    return clock.loop > 0.f ? clock.loop / TAU * sine(clock.frame / clock.loop) : clock.frame;
}

// The picture is a window of a larger screen. All in output pixels.
struct Lens {
    float focal;
    float left, top;  // The window's corner, from the screen's centre.
    float width, height;
};

struct Rig {
    unsigned seed;
    float height, yaw, pitch;
    float subject_distance;  // Depth of what the window typically shows.
    float pace;              // Typical motion in output pixels a frame.
    float speed, pan;        // Metres and turns a frame.
    float wobble;            // Pixels a frame of hand-held sway.
};

struct View {
    Clock clock;
    Vec eye, right, down, forward;
    Vec gaze;  // Level direction through the window's centre.
};

// The ray's parameter is view depth.
DEVICE Vec ray_through(const Lens& lens, const View& view, float x, float y) {
    const float pixel = 1.f / lens.focal;
    return view.forward + view.right * ((x + lens.left) * pixel) + view.down * ((y + lens.top) * pixel);
}

// Window position in x and y and depth in z, of a point given relative to the eye.
DEVICE Vec project(const Lens& lens, const View& view, Vec point) {
    const float depth = dot(point, view.forward), scale = lens.focal / fmaxf(depth, .01f);
    return {dot(point, view.right) * scale - lens.left, dot(point, view.down) * scale - lens.top, depth};
}

DEVICE void choose_framing(unsigned seed, float width, float height, Lens& lens, Rig& rig) {
    const float screen_height = fmaxf(360.f * powf(6.f, powf(uniform(seed, "screen"), 1.7f)), height);
    const float slack_x = .5f * fmaxf(screen_height * 16.f / 9.f - width, 0.f),
                slack_y = .5f * (screen_height - height);
    lens.focal = .5f * screen_height / tanf(uniform(seed, "half fov", .4f, .68f));
    lens.width = width;
    lens.height = height;

    // Most windows hold the horizon, where a game's detail is; the rest look at the ground or up at the scenery.
    const bool aerial = chance(seed, "aerial", .1f);
    const float half_window = atanf(.5f * height / lens.focal), aim = uniform(seed, "aim");
    float elevation = uniform(seed, "elevation", -.85f, .6f) * half_window;
    if (aim < .14f) elevation = -uniform(seed, "elevation", .1f, .5f);
    if (aim > .93f) elevation = uniform(seed, "elevation", .05f, .25f);
    if (aerial) elevation = -uniform(seed, "elevation", .2f, .9f);
    rig.height = aerial ? log_uniform(seed, "height", 6.f, 25.f) : log_uniform(seed, "height", 1.f, 3.2f);
    const float centre_x = spread(seed, "window x", slack_x) * uniform(seed, "window reach", .4f, 1.f);
    const float pitch = aerial ? elevation + spread(seed, "tilt", .25f) : -uniform(seed, "tilt", 0.f, .25f);
    const float centre_y = limit(lens.focal * tanf(pitch - elevation), -slack_y, slack_y);
    lens.left = centre_x - .5f * width;
    lens.top = centre_y - .5f * height;
    rig.pitch = (elevation + atanf(centre_y / lens.focal)) / TAU;
    rig.subject_distance = limit(rig.height / fmaxf(.45f * half_window - elevation, .02f), 3.f, aerial ? 60.f : 22.f);
}

DEVICE void choose_movement(unsigned seed, const Lens& lens, bool walled_in, Rig& rig) {
    const float kind = uniform(seed, "pace kind");
    rig.seed = seed;
    rig.pace = kind < .12f   ? 0.f
               : kind < .3f  ? log_uniform(seed, "pace", .01f, .2f)
               : kind < .91f ? .4f * powf(20.f, powf(uniform(seed, "pace"), .55f))
                             : log_uniform(seed, "pace", 6.f, 25.f);
    const bool ahead = chance(seed, "ahead", walled_in ? .7f : .45f), panning = chance(seed, "panning", .25f);
    rig.yaw = spread(seed, "yaw", ahead ? .035f : walled_in ? .15f : .5f);
    const float off_course = fabsf(sine(rig.yaw + atanf((lens.left + .5f * lens.width) / lens.focal) / TAU));
    const float pixels_per_metre =
        (lens.focal * (off_course + .5f * fabsf(sine(rig.pitch))) + .2f * lens.width) / rig.subject_distance;
    const float travel_share = !panning ? 1.f : chance(seed, "on the spot", .5f) ? 0.f : .4f;
    rig.speed = fminf(travel_share * rig.pace / pixels_per_metre, .8f) * (chance(seed, "reverse", .12f) ? -1.f : 1.f);
    const float pan_share = panning ? (chance(seed, "leftwards", .5f) ? -.8f : .8f) : spread(seed, "curve", .2f);
    rig.pan = pan_share * rig.pace / (TAU * lens.focal);
    rig.wobble = chance(seed, "steady", .3f) ? 0.f : rig.pace * log_uniform(seed, "wobble", .05f, .6f);
}

// Frames of travel so far: players speed up, slow down, stop dead and start again.
DEVICE float progress(const Rig& rig, Clock clock) {
    const float period = uniform(rig.seed, "surge period", 30.f, 140.f), phase = uniform(rig.seed, "surge phase");
    if (clock.loop > 0.f) return elapsed(clock);
    if (chance(rig.seed, "halts", .12f)) {
        const float turns = clock.frame / period + phase;
        return period * (.6f * floorf(turns) + fminf(fraction(turns), .6f));
    }
    return clock.frame + square(uniform(rig.seed, "surge")) * period / TAU * wave(clock, 1.f / period, phase);
}

// An oscillation whose greatest speed is one unit a frame.
DEVICE float sway(unsigned seed, Clock clock, float shortest, float longest) {
    const float period = log_uniform(seed, "period", shortest, longest);
    return (clock.loop > 0.f ? fminf(period, clock.loop) : period) / TAU *
           wave(clock, 1.f / period, uniform(seed, "phase"));
}

DEVICE View view_at(const Lens& lens, const Rig& rig, Clock clock) {
    const unsigned seed = rig.seed;
    const float travelled = progress(rig, clock), turn = fminf(rig.wobble, 4.f) / (TAU * lens.focal);
    const float shift = fminf(rig.wobble * rig.subject_distance / lens.focal, .03f);
    const float yaw = rig.yaw + rig.pan * travelled + turn * sway(derive(seed, "yaw sway"), clock, 15.f, 120.f);
    const float pitch = rig.pitch + turn * sway(derive(seed, "pitch sway"), clock, 10.f, 90.f);
    const float bank = chance(seed, "banked", .3f) ? spread(seed, "bank", .04f) : 0.f;
    const float roll = bank + turn * sway(derive(seed, "roll sway"), clock, 30.f, 150.f);
    View view;
    view.clock = clock;
    view.eye = {spread(seed, "lane", .5f) + shift * sway(derive(seed, "weave"), clock, 40.f, 120.f),
                rig.height + .5f * shift * sway(derive(seed, "bob"), clock, 18.f, 45.f),
                spread(seed, "start", 20.f) + rig.speed * travelled};
    view.forward = heading(yaw) * cosine(pitch) + Vec{0.f, sine(pitch), 0.f};
    const Vec level_right = heading(yaw + .25f), level_down = cross(level_right, view.forward);
    view.right = level_right * cosine(roll) + level_down * sine(roll);
    view.down = level_down * cosine(roll) - level_right * sine(roll);
    view.gaze = unit(ray_through(lens, view, .5f * lens.width, .5f * lens.height) * Vec{1.f, 0.f, 1.f});
    return view;
}
