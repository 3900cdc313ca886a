#include "tools/client/ball.hpp"

#include <cmath>

namespace d4r::client {
namespace {

using Pair = std::array<float, 2>;

struct Surface {
    Texel colour;
    float nearness;
    Pair velocity;  ///< output pixels in a frame
};

Surface look(const BallScene& scene, Pair at, int frame) {
    const float time = scene.speed * static_cast<float>(frame - 8);
    const Pair roll{-1.25F, 0.5F};
    const float x = at[0] - 0.5F * static_cast<float>(scene.output.width) - roll[0] * time;
    const float y = at[1] - 0.5F * static_cast<float>(scene.output.height) - roll[1] * time;
    if (std::hypot(x, y) < 6) {
        return {{0.85F, 0.55F + 0.05F * x, 0.15F + 0.02F * y, 1}, 0.5F, {scene.speed * roll[0], scene.speed * roll[1]}};
    }
    const Pair drift{0.625F, -0.375F};
    const float u = scene.detail * (at[0] - drift[0] * time);
    const float v = scene.detail * (at[1] - drift[1] * time);
    const float weave = 0.13F * std::sin(1.8F * u + 0.3F * v) + 0.1F * std::sin(1.6F * v - 0.5F * u);
    return {{0.4F + weave + 0.1F * std::sin(0.25F * u), 0.35F + weave, 0.45F + weave * std::cos(0.2F * v), 0.25F},
            0.125F,
            {scene.speed * drift[0], scene.speed * drift[1]}};
}

/// `texel` gets each pixel's place in the output.
template <typename Function>
Image draw(Size size, uint32_t channels, Size output, Jitter jitter, const Function& texel) {
    return paint(size, channels, [&](uint32_t x, uint32_t y) {
        return texel(Pair{(x + 0.5F - jitter[0]) * output.width / size.width,
                          (y + 0.5F - jitter[1]) * output.height / size.height});
    });
}

}  // namespace

Frame BallScene::shoot(int frame, const FeatureDesc& desc) const {
    const Size render = desc.render;
    const Jitter jitter = halton_jitter(frame);
    const Jitter before = frame > 0 ? halton_jitter(frame - 1) : Jitter{};
    const bool small_motion = desc.motion_at_render_size;
    const Pair ratio{static_cast<float>(output.width) / render.width,
                     static_cast<float>(output.height) / render.height};

    const auto colour = [&](Pair at) { return look(*this, at, frame).colour; };
    const auto depth = [&](Pair at) {
        const float nearness = look(*this, at, frame).nearness;
        return Texel{desc.depth_inverted ? nearness : 1 - nearness};
    };
    const auto motion = [&](Pair at) {
        const Pair velocity = look(*this, at, frame).velocity;
        Texel vector{};
        for (size_t axis = 0; axis < 2; ++axis) {
            vector[axis] = -velocity[axis];
            if (desc.motion_jittered) vector[axis] += (before[axis] - jitter[axis]) * ratio[axis];
            if (small_motion) vector[axis] /= ratio[axis];
        }
        return vector;
    };
    const auto mask = [](Pair at) { return Texel{at[0] < 20 && at[1] < 12 ? 0.9F : 0}; };
    return {.colour = draw(render, 4, output, jitter, colour),
            .depth = draw(render, 1, output, jitter, depth),
            .motion = small_motion ? draw(render, 2, output, jitter, motion) : draw(output, 2, output, {}, motion),
            .mask = draw(render, 1, output, {}, mask),
            .values = {.jitter = jitter}};
}

Image BallScene::truth(int frame) const {
    constexpr std::array parts{-1 / 3.0F, 0.0F, 1 / 3.0F};
    return draw(output, 4, output, {}, [&](Pair at) {
        Texel mean{};
        for (const float down : parts) {
            for (const float across : parts) {
                const Texel colour = look(*this, {at[0] + across, at[1] + down}, frame).colour;
                for (size_t c = 0; c < mean.size(); ++c) mean[c] += colour[c] / (parts.size() * parts.size());
            }
        }
        return mean;
    });
}

}  // namespace d4r::client
