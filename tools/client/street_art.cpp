#include "tools/client/street_art.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace d4r::client::street {
namespace {

constexpr Vec3 white_paint{0.85F, 0.83F, 0.78F};
constexpr Vec3 iron{0.015F, 0.017F, 0.02F};
constexpr std::array<Vec3, 5> bright_colours{
    {{0.8F, 0.03F, 0.02F}, {0.9F, 0.55F, 0.02F}, {0.02F, 0.14F, 0.7F}, {0.85F, 0.85F, 0.8F}, {0.02F, 0.4F, 0.1F}}};
constexpr std::array<Vec3, 5> wall_colours{
    {{0.42F, 0.09F, 0.04F}, {0.72F, 0.42F, 0.1F}, {0.07F, 0.2F, 0.3F}, {0.62F, 0.2F, 0.09F}, {0.6F, 0.52F, 0.38F}}};

float saturate(float value) {
    return std::clamp(value, 0.0F, 1.0F);
}

/// Splits a line into cells of equal length.
struct Cell {
    int index;
    float offset;  ///< from the cell's middle

    Cell(float position, float length)
        : index(static_cast<int>(std::floor(position / length))),
          offset(position - ((static_cast<float>(index) + 0.5F) * length)) {}
};

Vec3 pick(const std::array<Vec3, 5>& colours, int index) {
    return colours.at(static_cast<size_t>(((index % 5) + 5) % 5));
}

/// From -1 to 1.
float hash(int x, int y) {
    uint32_t bits = (static_cast<uint32_t>(x) * 0x9E3779B1U) ^ (static_cast<uint32_t>(y) * 0x85EBCA77U);
    bits = (bits ^ (bits >> 15U)) * 0x2C1B3C6DU;
    bits = (bits ^ (bits >> 12U)) * 0x297A2D39U;
    return (static_cast<float>(bits >> 8U) * 0x1p-23F) - 1;
}

/// How much is left of a detail of this size after filtering.
float visibility(float size, float blur) {
    return saturate(1.5F - (blur / size));
}

/// Smooth noise from -1 to 1 with blobs of this size.
float noise(float x, float y, float size, float blur) {
    const float strength = visibility(size, blur);
    if (strength == 0) {
        return 0;
    }
    const Cell u(x, size);
    const Cell v(y, size);
    const auto blend = [size](float low, float high, float offset) {
        const float t = (offset / size) + 0.5F;
        return low + ((high - low) * t * t * (3 - (2 * t)));
    };
    const auto row = [&](int index) { return blend(hash(u.index, index), hash(u.index + 1, index), u.offset); };
    return strength * blend(row(v.index), row(v.index + 1), v.offset);
}

/// Box-filtered coverage of lines of this width that start at each multiple of `pitch`.
float lines(float position, float pitch, float width, float blur) {
    const auto covered_up_to = [&](float end) {
        const float whole = std::floor(end / pitch);
        return (whole * width) + std::min(end - (whole * pitch), width);
    };
    const float local = position - (std::floor(position / pitch) * pitch);
    return saturate((covered_up_to(local + (blur / 2)) - covered_up_to(local - (blur / 2))) / blur);
}

struct Masonry {
    float length;
    float height;
    float joint;
    Vec3 mortar;
};

/// Blocks in a running bond, each a slightly different shade.
Vec3 masonry(const Masonry& bond, Vec3 colour, float along, float up, float blur) {
    const int course = Cell(up, bond.height).index;
    const float shifted = along + (course % 2 == 0 ? 0 : bond.length / 2);
    const float shade = 1 + (0.3F * hash(Cell(shifted, bond.length).index, course) * visibility(bond.height, blur));
    const float block =
        (1 - lines(up, bond.height, bond.joint, blur)) * (1 - lines(shifted, bond.length, bond.joint, blur));
    return mix(bond.mortar, colour * shade, block);
}

std::optional<Vec3> window(const Cell& bay, const Cell& storey) {
    const float across = std::abs(bay.offset);
    const float up = std::abs(storey.offset);
    if (across > 0.46F || up > 0.72F) {
        return std::nullopt;
    }
    if (across > 0.38F || up > 0.64F || across < 0.02F || std::abs(up - 0.21F) < 0.018F) {
        return white_paint;
    }
    const float reflected_sky = saturate(0.4F + (0.4F * storey.offset) + (0.35F * hash(bay.index, storey.index)));
    return mix({0.004F, 0.006F, 0.01F}, {0.04F, 0.09F, 0.18F}, reflected_sky);
}

}  // namespace

Vec3 sky(Vec3 direction) {
    const float height = std::max(direction.y, 0.0F);
    const Vec3 clear = mix({0.95F, 1.3F, 1.7F}, {0.05F, 0.27F, 1.0F}, saturate(1.5F * std::sqrt(height)));
    const float x = direction.x / (height + 0.12F);
    const float z = direction.z / (height + 0.12F);
    const float cloud = noise(x, z, 0.8F, 0) + (0.45F * noise(x, z, 0.3F, 0)) + (0.2F * noise(x, z, 0.1F, 0));
    const float cover = saturate(cloud - 0.1F);
    return mix(clear, {3.2F, 3.0F, 2.8F}, cover * cover * saturate(8 * height));
}

Vec3 ground(float x, float z, float blur) {
    const float grain = noise(x, z, 0.025F, blur);
    const float patches = noise(x, z, 0.7F, blur);
    if (x > pavement_left && x < pavement_right) {
        constexpr Masonry paving{.length = 0.4F, .height = 0.25F, .joint = 0.016F, .mortar = {0.04F, 0.035F, 0.03F}};
        return masonry(paving, {0.3F, 0.24F, 0.18F}, x, z, blur) * (1 + (0.14F * grain) + (0.15F * patches));
    }
    const Vec3 grass = mix({0.035F, 0.12F, 0.012F}, {0.13F, 0.2F, 0.02F}, 0.5F + (0.5F * patches));
    return grass * (1 + (0.45F * grain) + (0.3F * noise(x, z, 0.09F, blur)));
}

Vec3 ball(Vec3 normal) {
    const Vec3 axis = normalised({0.8F, 0.5F, -0.33F});
    if (std::abs(dot(normal, axis)) > 0.97F) {
        return white_paint;
    }
    const Vec3 side = normalised(cross(axis, {0, 0, 1}));
    constexpr float panel_angle = 0.6283185F;  // ten panels
    const Cell panel(std::atan2(dot(normal, side), dot(normal, cross(axis, side))), panel_angle);
    return std::abs(panel.offset) > 0.48F * panel_angle ? iron : pick(bright_colours, panel.index);
}

std::optional<Vec3> houses(float along, float up, float blur) {
    constexpr float width = 4.5F;
    constexpr float storey_height = 2.3F;
    const Cell house(along, width);
    const float eaves = storey_height * (hash(house.index, 3) > 0.2F ? 3.0F : 2.0F);
    const float below_roof = eaves + (0.9F * ((width / 2) - std::abs(house.offset))) - up;
    if (below_roof < 0) {
        return std::nullopt;
    }
    if (below_roof < 0.2F) {
        return white_paint;
    }
    if (std::abs(house.offset) > (width / 2) - 0.04F) {  // drainpipe
        return iron;
    }
    const Cell bay(along, width / 3);
    const bool has_window = up < eaves || (up < eaves + 1.2F && std::abs(house.offset) < width / 6);
    const Cell storey = up < eaves ? Cell(up - 0.15F, storey_height) : Cell(1.6F * (up - eaves + 0.1F), storey_height);
    if (const std::optional<Vec3> pane = has_window ? window(bay, storey) : std::nullopt) {
        return pane;
    }
    const Vec3 colour = pick(wall_colours, house.index);
    const Masonry bricks{.length = 0.42F, .height = 0.16F, .joint = 0.025F, .mortar = colour * 0.35F};
    return masonry(bricks, colour, along, up, blur) * (1 + (0.15F * noise(along, up, 0.9F, blur)));
}

std::optional<Vec3> poles_and_wires(float along, float up, float /*blur*/) {
    constexpr float span = 7;
    const Cell stretch(along - 1.5F, span);
    const float from_pole = (span / 2) - std::abs(stretch.offset);
    if (from_pole < 0.09F && up < 4.3F) {
        return Vec3{0.07F, 0.04F, 0.025F};
    }
    const float sag = 4 * from_pole * (span - from_pole) / (span * span);
    for (const float height : {4.2F, 3.95F, 3.7F}) {
        if (std::abs(up - height + (0.3F * sag)) < 0.011F) {
            return iron;
        }
    }
    const float below_string = 3.2F - (0.65F * sag) - up;
    if (std::abs(below_string) < 0.009F) {
        return iron;
    }
    const Cell flag(along, 0.35F);
    if (below_string > 0 && below_string < 0.3F - (2.1F * std::abs(flag.offset))) {
        return pick(bright_colours, flag.index);
    }
    return std::nullopt;
}

std::optional<Vec3> picket_fence(float along, float up, float blur) {
    const Cell picket(along, 0.16F);
    if (std::abs(picket.offset) < 0.04F && up < 0.95F - (1.6F * std::abs(picket.offset))) {
        return white_paint * (0.9F + (0.1F * noise(along, 0.1F * up, 0.015F, blur)));
    }
    if (std::abs(std::abs(up - 0.47F) - 0.22F) < 0.03F) {
        return white_paint * 0.5F;
    }
    return std::nullopt;
}

std::optional<Vec3> railing(float along, float up, float /*blur*/) {
    const float from_bar = std::abs(Cell(along, 0.2F).offset);
    const bool bar = from_bar < 0.014F && up < 1.15F;
    const bool rail = std::abs(std::abs(up - 0.58F) - 0.42F) < 0.015F;
    const bool ring = std::abs(std::hypot(0.1F - from_bar, up - 0.9F) - 0.08F) < 0.008F;
    return bar || rail || ring ? std::optional(iron) : std::nullopt;
}

}  // namespace d4r::client::street
