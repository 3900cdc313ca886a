#include "tools/client/frame.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/client/error.hpp"

namespace d4r::client {
namespace {

float radical_inverse(uint32_t index, uint32_t base) {
    float result = 0;
    float weight = 1;
    for (; index != 0; index /= base) {
        weight /= static_cast<float>(base);
        result += weight * static_cast<float>(index % base);
    }
    return result;
}

}  // namespace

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

Jitter halton_jitter(uint32_t index) {
    return {radical_inverse(index + 1, 2) - 0.5F, radical_inverse(index + 1, 3) - 0.5F};
}

uint32_t jitter_phases(Size render, Size output) {
    return static_cast<uint32_t>(8 * output.pixels() / render.pixels());
}

}  // namespace d4r::client
