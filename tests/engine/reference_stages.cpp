#include "tests/engine/reference_stages.hpp"

#include "engine/stages/stages.hpp"
#include "tools/gpu/half.hpp"
#include "tools/reference/transformer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace d4r::test {
namespace {

using Point = std::array<float, 2>;
using Index = std::array<int, 2>;

constexpr std::array<Index, 4> pixels{{{0, 0}, {1, 0}, {0, 1}, {1, 1}}};
constexpr std::array<Index, 9> taps{{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {0, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}};

float real(auto value) {
    return static_cast<float>(value);
}
float fraction(float x) {
    return x - std::floor(x);
}
float squash(float x) {
    return x / (1 + std::abs(x));
}
float sigmoid(float x) {
    return 1 / (1 + std::exp2(-x));
}
/// With texel centres at i + 0.5.
Texel bilinear(const Image& image, float x, float y) {
    const int i = static_cast<int>(std::floor(x - 0.5F));
    const int j = static_cast<int>(std::floor(y - 0.5F));
    const auto mix = [](Texel a, const Texel& b, float share) {
        for (size_t c = 0; c < a.size(); ++c) a[c] = std::lerp(a[c], b[c], share);
        return a;
    };
    const auto row = [&](int at) { return mix(fetch(image, i, at), fetch(image, i + 1, at), fraction(x - 0.5F)); };
    return mix(row(j), row(j + 1), fraction(y - 0.5F));
}
float luma(const Texel& colour) {
    return 0.25F * (colour[0] + colour[2]) + 0.5F * colour[1];
}
float lightness(const Texel& colour) {
    return std::sqrt(luma(colour) + 1e-3F);
}
float apart(const auto& a, const auto& b) {
    return std::abs(a[0] - b[0]) + std::abs(a[1] - b[1]);
}
float bilinear_variance(float shift) {
    return fraction(shift) * (1 - fraction(shift));
}

/// The 3x3 render samples around a quad.
struct Window {
    Window(const Inputs& frame, bool is_hdr, Index quad) : inputs(&frame), hdr(is_hdr) {
        const Point render{real(frame.colour.size().width), real(frame.colour.size().height)};
        const Point output{real(frame.output.width), real(frame.output.height)};
        for (size_t axis = 0; axis < 2; ++axis) {
            step[axis] = render[axis] / output[axis];
            centre[axis] = real(2 * quad[axis] + 1);
            position[axis] = centre[axis] * step[axis] + frame.values.jitter[axis];
            middle[axis] = static_cast<int>(std::floor(position[axis]));
        }
        for (const Index tap : taps) {
            for (size_t c = 0; c < 3; ++c) {
                low[c] = std::min(low[c], sample(tap)[c]);
                high[c] = std::max(high[c], sample(tap)[c]);
            }
        }
    }

    [[nodiscard]] Texel sample(Index tap) const {
        Texel colour = fetch(inputs->colour, middle[0] + tap[0], middle[1] + tap[1]);
        for (float& value : colour) {
            value = hdr ? value / (value + 1 / inputs->exposure.at(0, 0, 0)) : value;
        }
        return colour;
    }

    /// In render pixels.
    [[nodiscard]] Point from_pixel(Index pixel, Index tap) const {
        const auto along = [&](size_t axis) {
            return real(middle[axis] + tap[axis]) + 0.5F - position[axis] - (real(pixel[axis]) - 0.5F) * step[axis];
        };
        return {along(0), along(1)};
    }

    /// With its squared distance in output pixels.
    [[nodiscard]] std::pair<Texel, float> nearest(Index pixel) const {
        const auto distance = [&](Index tap) {
            const Point away = from_pixel(pixel, tap);
            return std::pow(away[0] / step[0], 2.F) + std::pow(away[1] / step[1], 2.F);
        };
        const Index tap = std::ranges::min(taps, {}, distance);
        return {sample(tap), distance(tap)};
    }

    [[nodiscard]] Texel history_of_pixel(const Image& history, Point motion, Index pixel) const {
        return bilinear(history, centre[0] + motion[0] + real(pixel[0]) - 0.5F,
                        centre[1] + motion[1] + real(pixel[1]) - 0.5F);
    }

    [[nodiscard]] Texel history_of_tap(const Image& history, Point motion, Index tap) const {
        const Point away = from_pixel({0, 0}, tap);
        return history_of_pixel(history, {motion[0] + away[0] / step[0], motion[1] + away[1] / step[1]}, {0, 0});
    }

    const Inputs* inputs;
    bool hdr;
    Point step{}, centre{}, position{};
    Index middle{};
    Texel low{1, 1, 1};
    Texel high{};
};

struct Surface {
    Point motion{};
    float depth = 0;
    float split = 0;
    bool missed = false;
};

Surface sampled_surface(const Window& window) {
    struct Corner {
        Point motion;
        float nearness, area;
    };
    std::vector<Corner> corners;
    const Point between{fraction(window.position[0] - 0.5F), fraction(window.position[1] - 0.5F)};
    for (const auto [i, j] : pixels) {
        const int x = static_cast<int>(std::floor(window.position[0] - 0.5F)) + i;
        const int y = static_cast<int>(std::floor(window.position[1] - 0.5F)) + j;
        const Texel motion = fetch(window.inputs->motion, x, y);
        corners.push_back({{motion[0] / window.step[0], motion[1] / window.step[1]},
                           fetch(window.inputs->depth, x, y)[0],
                           (i != 0 ? between[0] : 1 - between[0]) * (j != 0 ? between[1] : 1 - between[1])});
    }
    const Corner front = *std::ranges::max_element(corners, {}, &Corner::nearness);
    Surface surface{.depth = std::log2(front.nearness)};
    float total = 0;
    for (const Corner& corner : corners) {
        const float gap = apart(corner.motion, front.motion);
        const float weight = (corner.area + 1e-3F) * std::max(1 - 2 * gap, 0.F);
        surface.motion[0] += weight * corner.motion[0];
        surface.motion[1] += weight * corner.motion[1];
        surface.split += corner.area * gap;
        total += weight;
    }
    surface.motion = {surface.motion[0] / total, surface.motion[1] / total};
    return surface;
}

Surface front_surface(const Window& window, const Image& old_guide) {
    const auto guide_at = [&](float right, float down) {
        return fetch(old_guide, static_cast<int>(std::floor((window.centre[0] + right) / 2)),
                     static_cast<int>(std::floor((window.centre[1] + down) / 2)));
    };
    const std::array nearby{guide_at(-2, -2), guide_at(2, -2), guide_at(-2, 2), guide_at(2, 2)};
    const Texel front = *std::ranges::max_element(nearby, {}, [](const Texel& guide) { return guide[2]; });
    const Texel source = guide_at(front[0], front[1]);
    const Surface sampled = sampled_surface(window);
    if (!window.inputs->values.reset && apart(source, front) < 0.5F &&
        std::min(front[2], source[2]) > sampled.depth + 0.99F) {
        return {{source[0], source[1]},
                (sampled.depth + source[2]) / 2,
                std::max(sampled.split, apart(source, sampled.motion) / 4),
                true};
    }
    return {{round_to_half(sampled.motion[0]), round_to_half(sampled.motion[1])}, sampled.depth, sampled.split};
}

/// Writes the first 16 features, and returns the mean of the pixels' histories.
Texel describe_pixels(const Window& window, const Image& history, Point motion, bool is_valid, float* features) {
    const float middle = 0.5F * (lightness(window.low) + lightness(window.high));
    const float gain = 2 / (lightness(window.high) - lightness(window.low) + 0.04F);
    Texel mean{};
    for (size_t n = 0; n < pixels.size(); ++n) {
        const auto [near, distance] = window.nearest(pixels[n]);
        const Texel before = is_valid ? window.history_of_pixel(history, motion, pixels[n]) : near;
        features[n] = 2 * squash(gain * (lightness(before) - middle));
        features[4 + n] = 3 * squash(gain * (lightness(near) - lightness(before)));
        features[8 + n] = 2 / (1 + 2 * distance) - 1;
        features[12 + n] = is_valid ? 3 * squash(4 * before[3]) - 1 : -1;
        for (size_t c = 0; c < 3; ++c) {
            mean[c] += before[c] / 4;
        }
    }
    return mean;
}

/// Writes the quad's features, and returns its guide.
Texel describe_quad(const Window& window, const Remembered& old, float* features) {
    const Inputs& inputs = *window.inputs;
    const auto [motion, depth, split, missed] = front_surface(window, old.guide);
    const Point was{window.centre[0] + motion[0], window.centre[1] + motion[1]};
    const bool is_valid = !inputs.values.reset && was[0] > 0 && was[1] > 0 &&
                          was[0] < real(old.history.size().width) + 0.5F &&
                          was[1] < real(old.history.size().height) + 0.5F;
    const float valid = is_valid ? 1 : 0;
    const float trust = valid * (1 - 0.85F * fetch(inputs.mask, window.middle[0], window.middle[1])[0]);
    const float middle = 0.5F * (lightness(window.low) + lightness(window.high));
    const float gain = 2 / (lightness(window.high) - lightness(window.low) + 0.04F);

    const Texel mean = describe_pixels(window, old.history, motion, is_valid, features);
    const Texel sample = window.sample({0, 0});
    const Texel expected = window.history_of_tap(old.history, motion, {0, 0});
    const float surprise = valid * squash(gain * (lightness(sample) - lightness(expected)));
    const auto tint = [&](size_t c) { return std::abs(sample[c] - expected[c] - sample[1] + expected[1]); };
    float outside = 0;
    for (size_t c = 0; c < 3; ++c) {
        outside += std::abs(mean[c] - std::clamp(mean[c], window.low[c], window.high[c]));
    }
    const Texel guide = bilinear(old.guide, was[0] / 2, was[1] / 2);
    const Texel state = bilinear(old.state, was[0] / 2, was[1] / 2);
    std::ranges::copy(
        std::array{4 * middle - 2, 2 - 0.08F * gain, 3 * surprise, 4 * std::abs(surprise) - 1,
                   3 * valid * squash(gain * 0.5F / middle * (tint(0) + tint(2))),
                   4 * squash(gain * 0.5F / middle * outside),
                   4 * (bilinear_variance(motion[0]) + bilinear_variance(motion[1])) - 1, 3 * squash(split),
                   2 * valid * squash(4 * (guide[2] - depth)), 3 * valid * squash(apart(guide, motion)),
                   3 - 3 * trust - (missed ? 2.F : 0.F), 4 * window.step[0] - 2, 2 * valid * state[0],
                   2 * valid * state[1], 2 * valid * state[2], 2 * valid * state[3]},
        features + 16);
    return {motion[0], motion[1], depth, trust};
}

struct Controls {
    float width, height, slant, keep, decay, gain, outlier, detail, sharpen, restrain, doubt, prior;
    Texel state, own_keep, correction;
};

/// The bilinear read, corrected by its second, third and fourth differences along each axis.
float warp(const Window& window, const Image& history, Point motion, Index pixel, size_t c, float sharpen) {
    float result = window.history_of_pixel(history, motion, pixel)[c];
    for (size_t axis = 0; axis < 2; ++axis) {
        const auto at = [&](int offset) {
            Index other = pixel;
            other[axis] += offset;
            return window.history_of_pixel(history, motion, other)[c];
        };
        const float variance = bilinear_variance(motion[axis]);
        result -= std::min(sharpen, 0.5F + 2 * variance) * variance * (at(-1) - 2 * at(0) + at(1));
        result += 0.25F * variance * (1 - 2 * fraction(motion[axis])) * (at(-2) - 2 * at(-1) + 2 * at(1) - at(2));
        result += 0.95F * variance * variance * (at(-2) - 4 * at(-1) + 6 * at(0) - 4 * at(1) + at(2));
    }
    return result;
}

Texel blend_pixel(const Window& window, const Image& history, const Texel& guide, const Controls& k, Index pixel,
                  bool is_shown) {
    const size_t n = 2 * pixel[1] + pixel[0];
    const Point motion{guide[0], guide[1]};
    const float trust = guide[3];
    const float detail = trust * sigmoid(k.detail);
    const auto narrow = [](float control) { return std::exp2(0.5F * std::clamp(control, -3.F, 1.5F) + 1); };
    Texel filtered{};
    for (const Index tap : taps) {
        const float x = narrow(k.width) * window.from_pixel(pixel, tap)[0];
        const float y = narrow(k.height) * window.from_pixel(pixel, tap)[1];
        const float weight = std::exp2(-(x * x + y * y + 1.9F * squash(k.slant) * x * y));
        for (size_t c = 0; c < 3; ++c) {
            filtered[c] += weight * (window.sample(tap)[c] - detail * window.history_of_tap(history, motion, tap)[c]);
        }
        filtered[3] += weight;
    }
    Texel old{};
    for (size_t c = 0; c < 3; ++c) {
        old[c] = warp(window, history, motion, pixel, c, sigmoid(k.sharpen - 1));
    }

    const Texel plain = window.history_of_pixel(history, motion, pixel);
    const auto [near, distance] = window.nearest(pixel);
    const float gap = trust * std::abs(luma(near) - luma(old));
    const float mismatch = 4 * gap / (gap + luma(window.high) - luma(window.low) + 0.02F);
    const float keep = trust * sigmoid(k.keep + k.own_keep[n] + 3 + k.doubt * mismatch);
    const float gathered = 16 * plain[3] * keep * sigmoid(k.decay + 3);
    const float added = std::exp2(std::min(k.gain + (k.outlier - 1) * mismatch, 3.F) - 3.75F * distance);
    const float prior = std::exp2(std::clamp(k.prior + 1, -6.F, 5.F));
    const float share = added / (gathered + added + prior);
    Texel result{0, 0, 0, std::min((gathered + added) / 16, 1.F)};
    for (size_t c = 0; c < 3; ++c) {
        const float fresh = filtered[c] / filtered[3] + detail * old[c];
        const float held =
            std::lerp(old[c], std::clamp(old[c], window.low[c], window.high[c]), sigmoid(k.restrain - 2));
        float peak = window.high[c] * (1.45F - 0.45F * window.high[c]);
        for (const Index other : pixels) {
            peak = std::max(peak, trust * window.history_of_pixel(history, motion, other)[c]);
        }
        const float correction = is_shown ? k.correction[n] * (window.high[c] - window.low[c]) / 8 : 0;
        result[c] = std::clamp(std::lerp(std::lerp(fresh, held, keep), near[c], share) + correction, 0.F, peak);
    }
    return result;
}

/// A quad's quarter of its token's channels.
auto* quad_channels(auto& tensor, int x, int y) {
    return tensor.token(x / 2, y / 2) + (y % 2 * 2 + x % 2) * tensor.channels / 4;
}

}  // namespace

Embedded reference_input_stage(const engine::Model& model, const Inputs& inputs, bool hdr, const Remembered& old,
                               VkExtent2D tokens) {
    Tensor features(tokens, engine::decoding_stages.embed.inputs);
    const Image padded_guide = paint({2 * tokens.width, 2 * tokens.height}, 4, [&](int x, int y) {
        const Index quad{std::min<int>(x, old.guide.size().width - 1), std::min<int>(y, old.guide.size().height - 1)};
        return describe_quad(Window(inputs, hdr, quad), old, quad_channels(features, x, y));
    });
    return {features, convolve(model.convolution(engine::stage_kind(model.stages).embed), features),
            padded_guide.cropped({}, old.guide.size())};
}

Tensor reference_controls(const engine::Model& model, const Inputs& inputs, bool hdr, const Image& old_history,
                          const Image& guide, const TrunkResult& trunk) {
    const Tensor hidden =
        convolve(model.convolution(engine::decoding_stages.hidden), upsample_add(trunk.up1, trunk.skip0));
    const Tensor head = convolve(model.convolution(engine::decoding_stages.head), hidden);
    Tensor seen({guide.size().width, guide.size().height}, 32);
    for (int y = 0; y < static_cast<int>(guide.size().height); ++y) {
        for (int x = 0; x < static_cast<int>(guide.size().width); ++x) {
            const Texel own = fetch(guide, x, y);
            describe_pixels(Window(inputs, hdr, {x, y}), old_history, {own[0], own[1]}, own[3] > 0, seen.token(x, y));
            std::copy_n(quad_channels(head, x, y), 16, seen.token(x, y) + 16);
        }
    }
    const Tensor look = apply(model, "look.b", apply(model, "look.a", seen));
    Tensor controls({head.width, head.height}, 4 * 24);
    for (int y = 0; y < static_cast<int>(guide.size().height); ++y) {
        for (int x = 0; x < static_cast<int>(guide.size().width); ++x) {
            float* const values = quad_channels(controls, x, y);
            std::copy_n(quad_channels(head, x, y), 16, values);
            for (size_t i = 0; i < 16; ++i) values[i < 8 ? i : i + 8] += look.token(x, y)[i];
        }
    }
    return controls;
}

Tensor reference_controls(const engine::Model& model, const Tensor& tokens, const Tensor& features) {
    return apply(model, "head", apply(model, "fuse", concatenate(tokens, features)));
}

Reconstructed reference_reconstruction(const Inputs& inputs, bool hdr, const Image& old_history, const Image& guide,
                                       const Tensor& fine_controls) {
    const auto controls = [&](int x, int y) {
        std::array<float, 24> values{};
        std::copy_n(quad_channels(fine_controls, x, y), values.size(), values.begin());
        return std::bit_cast<Controls>(values);
    };
    const auto picture = [&](bool is_shown) {
        return paint(old_history.size(), 4, [&](int x, int y) {
            return blend_pixel(Window(inputs, hdr, {x / 2, y / 2}), old_history, fetch(guide, x / 2, y / 2),
                               controls(x / 2, y / 2), {x % 2, y % 2}, is_shown);
        });
    };
    return {.history = picture(false), .shown = picture(true), .state = paint(guide.size(), 4, [&](int x, int y) {
                                                                   Texel state = controls(x, y).state;
                                                                   std::ranges::transform(state, state.begin(), squash);
                                                                   return state;
                                                               })};
}

}  // namespace d4r::test
