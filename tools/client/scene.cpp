#include "tools/client/scene.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <functional>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "tools/client/score.hpp"
#include "tools/client/street_art.hpp"
#include "tools/client/vec3.hpp"

namespace d4r::client {
namespace {

// Metres and seconds; x is right, y is up, and the street runs along z.
constexpr float frame_time = 1.0F / 60;
constexpr float near_plane = 0.1F;
constexpr float horizon_distance = 2000;
constexpr float tan_half_fov_y = 0.46F;
constexpr float walking_speed = 0.7F;
constexpr float ball_radius = 0.42F;
constexpr Vec3 towards_sun{0.66F, 0.53F, -0.5324F};
constexpr Vec3 sunlight{3.3F, 2.8F, 2.1F};
constexpr Vec3 skylight{0.28F, 0.36F, 0.55F};
constexpr Vec3 haze{0.9F, 1.22F, 1.6F};

struct CutOut {
    float x;
    float top;
    std::optional<Vec3> (*albedo)(float along, float up, float blur);
};
constexpr std::array<CutOut, 4> cut_outs{{
    {.x = street::pavement_right, .top = 1.2F, .albedo = street::railing},
    {.x = street::pavement_left, .top = 1, .albedo = street::picket_fence},
    {.x = -3.6F, .top = 4.3F, .albedo = street::poles_and_wires},
    {.x = -9, .top = 9, .albedo = street::houses},
}};

struct Ray {
    Vec3 origin;
    Vec3 direction;  ///< of length 1
};

/// Where everything is at one moment.
struct Pose {
    Vec3 eye, forward, right, up;
    Vec3 ball_centre;
    float ball_roll;

    explicit Pose(float time)
        : eye(0.1F * std::sin(0.9F * time), 1.45F + (0.02F * std::sin(3 * time)), walking_speed * time),
          forward(normalised({-0.5F + (0.06F * std::sin(0.8F * time)), 0.03F, 1})),
          right(normalised(cross({0, 1, 0}, forward))),
          up(cross(forward, right)),
          ball_centre(-1.5F + (0.7F * std::sin(1.1F * time)), ball_radius, 4 + eye.z),
          ball_roll(eye.z / ball_radius) {}
};

Vec3 rolled(Vec3 v, float angle) {
    return {v.x, (v.y * std::cos(angle)) - (v.z * std::sin(angle)), (v.y * std::sin(angle)) + (v.z * std::cos(angle))};
}

struct Hit {
    float distance = horizon_distance;
    Vec3 normal;
    Vec3 albedo;
    bool on_ball = false;

    [[nodiscard]] bool is_sky() const { return distance >= horizon_distance; }
};

/// The nearest thing that stands on the ground within `hit.distance`. `spread` is the texture blur per metre.
Hit hit_objects(const Pose& pose, const Ray& ray, float spread, Hit hit) {
    const Vec3 to_ball = pose.ball_centre - ray.origin;
    const float closest = dot(to_ball, ray.direction);
    const float half_chord_squared = (ball_radius * ball_radius) - dot(to_ball, to_ball) + (closest * closest);
    if (closest > 0 && half_chord_squared > 0) {
        const float distance = closest - std::sqrt(half_chord_squared);
        const Vec3 normal = normalised((ray.direction * distance) - to_ball);
        if (distance < hit.distance) {
            hit = {.distance = distance,
                   .normal = normal,
                   .albedo = street::ball(rolled(normal, -pose.ball_roll)),
                   .on_ball = true};
        }
    }
    for (const CutOut& cut_out : cut_outs) {
        const float distance = (cut_out.x - ray.origin.x) / ray.direction.x;
        const Vec3 point = ray.origin + (ray.direction * distance);
        if (distance > 0 && distance < hit.distance && point.y < cut_out.top) {
            const float blur = spread * distance / std::sqrt(std::abs(ray.direction.x));
            if (const std::optional<Vec3> albedo = cut_out.albedo(point.z, point.y, blur)) {
                hit = {.distance = distance, .normal = {ray.direction.x < 0 ? 1.0F : -1.0F, 0, 0}, .albedo = *albedo};
            }
        }
    }
    return hit;
}

Hit trace(const Pose& pose, const Ray& ray, float spread) {
    Hit ground;
    if (ray.direction.y < 0) {
        ground.distance = std::min(-ray.origin.y / ray.direction.y, horizon_distance);
        ground.normal = {0, 1, 0};
    }
    Hit hit = hit_objects(pose, ray, spread, ground);
    if (!hit.is_sky() && hit.distance == ground.distance) {
        const Vec3 point = ray.origin + (ray.direction * hit.distance);
        hit.albedo = street::ground(point.x, point.z, spread * hit.distance / std::sqrt(-ray.direction.y));
    }
    return hit;
}

Vec3 radiance(const Pose& pose, const Ray& ray, const Hit& hit) {
    if (hit.is_sky()) {
        return street::sky(ray.direction);
    }
    const Vec3 point = ray.origin + (ray.direction * hit.distance);
    const Ray to_sun{.origin = point + (hit.normal * 0.002F), .direction = towards_sun};
    const float facing = dot(hit.normal, towards_sun);
    const float sun = facing > 0 && hit_objects(pose, to_sun, 1, {}).is_sky() ? facing : 0;

    const Vec3 from_ball = point - pose.ball_centre;
    const float hidden_sky =
        hit.on_ball ? 0.3F * (1 - hit.normal.y) : std::pow(ball_radius * ball_radius / dot(from_ball, from_ball), 1.5F);
    Vec3 colour = hit.albedo * ((sunlight * sun) + (skylight * (1 - hidden_sky)));
    if (hit.on_ball && sun > 0) {
        const float glint = std::max(dot(hit.normal, normalised(towards_sun - ray.direction)), 0.0F);
        colour = colour + (sunlight * (5 * std::pow(glint, 300.0F)));
    }
    return mix(haze, colour, 1 / (1 + (hit.distance * hit.distance * 1.5e-5F)));
}

/// Casts rays through one frame. Positions on the screen run from 0 to 1, x right and y down.
class View {
public:
    View(const SceneDesc& scene, uint32_t index)
        : now_(scene.still ? 0 : static_cast<float>(index) * frame_time),
          before_(scene.still ? 0 : (static_cast<float>(index) - 1) * frame_time),
          tan_half_fov_x_(tan_half_fov_y * static_cast<float>(scene.output.width) /
                          static_cast<float>(scene.output.height)),
          // Textures keep the output's detail, as with the negative mip bias that games use when they upscale.
          spread_(tan_half_fov_y / static_cast<float>(scene.output.height)) {}

    struct Sample {
        Vec3 colour;
        float inverted_depth = 0;
        std::array<float, 2> motion{};  ///< as a share of the screen
    };

    [[nodiscard]] Sample sample(float u, float v) const {
        const Ray ray{.origin = now_.eye,
                      .direction = normalised(now_.forward + (now_.right * (((2 * u) - 1) * tan_half_fov_x_)) +
                                              (now_.up * ((1 - (2 * v)) * tan_half_fov_y)))};
        const Hit hit = trace(now_, ray, spread_);
        const Vec3 earlier = from_previous_eye(ray, hit);
        const float earlier_depth = dot(earlier, before_.forward);
        return {
            .colour = radiance(now_, ray, hit),
            .inverted_depth = hit.is_sky() ? 0 : near_plane / (hit.distance * dot(ray.direction, now_.forward)),
            .motion = {0.5F + (0.5F * dot(earlier, before_.right) / (earlier_depth * tan_half_fov_x_)) - u,
                       0.5F - (0.5F * dot(earlier, before_.up) / (earlier_depth * tan_half_fov_y)) - v},
        };
    }

private:
    /// Where the point that was hit lay a frame ago, relative to the eye then.
    [[nodiscard]] Vec3 from_previous_eye(const Ray& ray, const Hit& hit) const {
        if (hit.is_sky()) {
            return ray.direction;
        }
        if (hit.on_ball) {
            const Vec3 normal = rolled(hit.normal, before_.ball_roll - now_.ball_roll);
            return before_.ball_centre - before_.eye + (normal * ball_radius);
        }
        return ray.origin - before_.eye + (ray.direction * hit.distance);
    }

    Pose now_;
    Pose before_;
    float tan_half_fov_x_;
    float spread_;
};

void for_each_pixel(Size size, const std::function<void(uint32_t x, uint32_t y)>& work) {
    std::atomic<uint32_t> next_row = 0;
    std::vector<std::jthread> workers(std::clamp(std::thread::hardware_concurrency(), 1U, 16U));
    for (std::jthread& worker : workers) {
        worker = std::jthread([&] {
            for (uint32_t y = next_row++; y < size.height; y = next_row++) {
                for (uint32_t x = 0; x < size.width; ++x) {
                    work(x, y);
                }
            }
        });
    }
}

float screen_position(uint32_t pixel, float offset, uint32_t length) {
    return (static_cast<float>(pixel) + 0.5F + offset) / static_cast<float>(length);
}

void store(Image& image, uint32_t x, uint32_t y, Vec3 colour) {
    image.at(x, y, 0) = colour.x;
    image.at(x, y, 1) = colour.y;
    image.at(x, y, 2) = colour.z;
}

}  // namespace

Frame render_scene(const SceneDesc& scene, uint32_t index) {
    const Size size = scene.render;
    Frame frame{.colour = Image(size, 3),
                .depth = Image(size, 1),
                .motion = Image(size, 2),
                .values = {.jitter = halton_jitter(index % jitter_phases(size, scene.output)), .reset = index == 0}};
    const View view(scene, index);
    for_each_pixel(size, [&](uint32_t x, uint32_t y) {
        const View::Sample sample = view.sample(screen_position(x, -frame.values.jitter[0], size.width),
                                                screen_position(y, -frame.values.jitter[1], size.height));
        store(frame.colour, x, y, sample.colour);
        frame.depth.at(x, y, 0) = scene.depth_inverted ? sample.inverted_depth : 1 - sample.inverted_depth;
        frame.motion.at(x, y, 0) = scene.still ? 0 : sample.motion[0] * static_cast<float>(size.width);
        frame.motion.at(x, y, 1) = scene.still ? 0 : sample.motion[1] * static_cast<float>(size.height);
    });
    if (!scene.hdr) {
        frame.colour = displayed(std::move(frame.colour));
    }
    return frame;
}

Image render_scene_reference(const SceneDesc& scene, uint32_t index, uint32_t samples) {
    const Size size = scene.output;
    const auto encode = [&](float linear) { return scene.hdr ? tone_map(linear) : srgb_encode(tone_map(linear)); };
    const View view(scene, index);
    Image image(size, 3);
    for_each_pixel(size, [&](uint32_t x, uint32_t y) {
        Vec3 sum;
        for (uint32_t i = 0; i < samples; ++i) {
            // A golden-ratio lattice: even along both axes for any number of samples.
            const float step = static_cast<float>(i) + 0.5F;
            const float offset_x = (step / static_cast<float>(samples)) - 0.5F;
            const float offset_y = std::remainder(step * 0.618034F, 1.0F);
            const Vec3 colour =
                view.sample(screen_position(x, offset_x, size.width), screen_position(y, offset_y, size.height)).colour;
            sum = sum + Vec3(encode(colour.x), encode(colour.y), encode(colour.z));
        }
        store(image, x, y, sum * (1 / static_cast<float>(samples)));
    });
    if (scene.hdr) {
        std::ranges::transform(image.values(), image.values().begin(),
                               [](float mapped) { return mapped / (1 - mapped); });
    }
    return image;
}

}  // namespace d4r::client
