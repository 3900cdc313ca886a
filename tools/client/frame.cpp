#include "tools/client/frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tools/client/error.hpp"

namespace d4r::client {

void check_sizes(Size render, Size output) {
    if (std::min(output.width, output.height) < min_output_length ||
        std::max(output.width, output.height) > max_output_length) {
        throw Error(fmt::format("the output size {0} is outside the range {1}x{1} to {2}x{2}", to_string(output),
                                min_output_length, max_output_length));
    }
    if (render.pixels() == 0 || render.width > output.width || render.height > output.height) {
        throw Error(fmt::format("the render size {} must be between 1x1 and the output size, {}", to_string(render),
                                to_string(output)));
    }
}

Frame without_depth(Frame frame, Size output, bool depth_inverted) {
    const Size render = frame.colour.size();
    const std::array scale{static_cast<float>(output.width) / static_cast<float>(render.width),
                           static_cast<float>(output.height) / static_cast<float>(render.height)};
    const auto texel_under = [&](uint32_t pixel, size_t axis, int step, uint32_t length) {
        const float position = (static_cast<float>(pixel) + 0.5F) / scale.at(axis) + frame.values.jitter.at(axis);
        return static_cast<uint32_t>(
            std::clamp(position + static_cast<float>(step), 0.0F, static_cast<float>(length - 1)));
    };
    frame.motion = paint(output, 2, [&](uint32_t x, uint32_t y) {
        Texel motion{};
        float nearest = -INFINITY;
        for (const int down : {0, -1, 1}) {
            for (const int right : {0, -1, 1}) {
                const uint32_t u = texel_under(x, 0, right, render.width);
                const uint32_t v = texel_under(y, 1, down, render.height);
                const float nearness = depth_inverted ? frame.depth.at(u, v, 0) : -frame.depth.at(u, v, 0);
                if (nearness <= nearest) continue;
                nearest = nearness;
                motion = {frame.motion.at(u, v, 0) * scale[0], frame.motion.at(u, v, 1) * scale[1]};
            }
        }
        return motion;
    });
    frame.depth = {};
    return frame;
}

uint32_t jitter_phases(Size render, Size output) {
    return static_cast<uint32_t>(8 * output.pixels() / render.pixels());
}

}  // namespace d4r::client
