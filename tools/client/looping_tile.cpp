#include "tools/client/looping_tile.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "tools/client/vec3.hpp"

namespace d4r::client {
namespace {

// Not a power of two, so that edges fall anywhere in a kernel's own tiles.
constexpr uint32_t tile_length = 210;
constexpr float full_turn = 2 * std::numbers::pi_v<float>;
constexpr float disc_pitch = tile_length / 3.0F;
constexpr float disc_radius = 22;

struct Point {
    float x;
    float y;
};

/// A sine with a whole number of periods across the tile.
float wave(Point at, float periods_x, float periods_y) {
    return std::sin(full_turn * (periods_x * at.x + periods_y * at.y) / tile_length);
}

/// Moves in a circle, and slides each of its rows sideways by an amount of its own. Both can be undone exactly.
class Layer {
public:
    Layer(uint32_t frame, float radius, float shear) {
        const float angle = full_turn * static_cast<float>(frame % looping_tile_frames) / looping_tile_frames + 0.3F;
        shift_ = {radius * std::cos(angle), std::abs(radius) * std::sin(angle)};
        shear_ = shear * std::sin(angle + 1);
    }

    [[nodiscard]] Point from_screen(Point screen) const {
        const float y = screen.y - shift_.y;
        return {screen.x - shift_.x - shear_ * wave({0, y}, 0, 1), y};
    }
    [[nodiscard]] Point to_screen(Point own) const {
        return {own.x + shift_.x + shear_ * wave({0, own.y}, 0, 1), own.y + shift_.y};
    }

private:
    Point shift_{};
    float shear_;
};

Layer background(uint32_t frame) {
    return {frame, 3.3F, 1.7F};
}

Layer discs(uint32_t frame) {
    return {frame, -7.9F, 0.9F};
}

Vec3 texture(Point at, Vec3 tint) {
    const float coarse = wave(at, 3, 2);
    const float fine = wave(at, 23, -17);
    const float finest = wave(at, 41, 53);
    const float glint = coarse + fine + finest > 2.7F ? 20.0F : 1.0F;
    const float stripes = wave(at, 7, 5) > 0.8F ? 0.2F : 1.0F;
    return tint * Vec3(1 + 0.6F * coarse, 1 + 0.5F * fine, 1 - 0.4F * coarse) * ((1 + 0.4F * finest) * glint * stripes);
}

Texels repeat(const Image& tile, const Format& format, Size size) {
    const Texels source = pack(tile, format);
    const size_t tile_row = tile.size().width * format.bytes;
    const size_t row = size.width * format.bytes;
    Texels result(row * size.height);
    for (size_t y = 0; y < size.height; ++y) {
        for (size_t x = 0; x < row; x += tile_row) {
            std::copy_n(&source[y % tile.size().height * tile_row], std::min(tile_row, row - x), &result[y * row + x]);
        }
    }
    return result;
}

}  // namespace

Frame render_looping_tile(uint32_t index) {
    constexpr Size size{tile_length, tile_length};
    Frame frame{.colour = Image(size, 3),
                .depth = Image(size, 1),
                .motion = Image(size, 2),
                .values = {halton_jitter(index % looping_tile_frames)}};
    const uint32_t previous = index + looping_tile_frames - 1;
    const std::array now{background(index), discs(index)};
    const std::array before{background(previous), discs(previous)};

    for (uint32_t y = 0; y < tile_length; ++y) {
        for (uint32_t x = 0; x < tile_length; ++x) {
            const Point screen{static_cast<float>(x) + 0.5F - frame.values.jitter[0],
                               static_cast<float>(y) + 0.5F - frame.values.jitter[1]};
            const Point in_front = now[1].from_screen(screen);
            const bool on_disc = std::hypot(std::remainder(in_front.x, disc_pitch),
                                            std::remainder(in_front.y, disc_pitch)) < disc_radius;
            const Point own = on_disc ? in_front : now[0].from_screen(screen);
            const Point earlier = before[on_disc ? 1 : 0].to_screen(own);
            const Vec3 colour = texture(own, on_disc ? Vec3(0.7F, 0.3F, 0.1F) : Vec3(0.12F, 0.18F, 0.25F));

            std::ranges::copy(std::array{colour.x, colour.y, colour.z}, &frame.colour.at(x, y, 0));
            frame.depth.at(x, y, 0) = (on_disc ? 0.1F : 0.01F) * (1 + 0.2F * wave(own, 1, 1));
            frame.motion.at(x, y, 0) = earlier.x - screen.x;
            frame.motion.at(x, y, 1) = earlier.y - screen.y;
        }
    }
    return frame;
}

TiledInputs::TiledInputs(Device& device, Size size, uint32_t index) {
    const auto tiled = [&](const Image& image, const Format& format) {
        std::unique_ptr<Texture> texture = device.create_texture({size, format});
        texture->upload(repeat(image, format, size));
        return texture;
    };
    const Frame tile = render_looping_tile(index);
    colour_ = tiled(tile.colour, formats::rgba16f);
    depth_ = tiled(tile.depth, formats::r32f);
    motion_ = tiled(tile.motion, formats::rg16f);
    jitter_ = tile.values.jitter;
}

FrameDesc TiledInputs::fill(FrameDesc frame) const {
    frame.colour = {colour_.get()};
    frame.depth = {depth_.get()};
    frame.motion = {motion_.get()};
    frame.render = colour_->desc().size;
    frame.values.jitter = jitter_;
    return frame;
}

}  // namespace d4r::client
