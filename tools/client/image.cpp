#include "tools/client/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "tools/client/error.hpp"

namespace d4r::client {
namespace {

bool parse_length(std::string_view text, uint32_t& length) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length);
    return error == std::errc{} && end == text.data() + text.size();
}

}  // namespace

std::string to_string(Size size) {
    return fmt::format("{}x{}", size.width, size.height);
}

Size parse_size(std::string_view text) {
    Size size;
    const size_t cross = text.find_first_of("xX");
    if (cross == std::string_view::npos || !parse_length(text.substr(0, cross), size.width) ||
        !parse_length(text.substr(cross + 1), size.height)) {
        throw Error(fmt::format("'{}' is not a size such as 1920x1080", text));
    }
    return size;
}

Image Image::slice(uint32_t first, uint32_t count) const {
    Image result(size_, count);
    for (size_t pixel = 0; pixel < size_.pixels(); ++pixel) {
        std::copy_n(&values_[(pixel * channels_) + first], count, &result.values_[pixel * count]);
    }
    return result;
}

Image Image::cropped(Origin origin, Size size) const {
    Image part(size, channels_);
    for (uint32_t y = 0; y < size.height; ++y) {
        std::copy_n(&values_[index(origin[0], origin[1] + y, 0)], size.width * channels_, &part.at(0, y, 0));
    }
    return part;
}

Image Image::scaled(float factor) const {
    Image result = *this;
    for (float& value : result.values_) value *= factor;
    return result;
}

bool Image::is_finite() const {
    return std::ranges::all_of(values_, [](float value) { return std::isfinite(value); });
}

}  // namespace d4r::client
