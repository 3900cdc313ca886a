#include "replay/pictures.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/capture/texel_layout.hpp"
#include "tools/client/score.hpp"

namespace d4r::cli {

using runtime::capture::texel_layout;
using runtime::capture::Texels;

client::Image shown(client::Image picture, bool hdr) {
    constexpr float brightest = 1e30F;
    for (float& value : picture.values()) value = std::isnan(value) ? 0 : std::clamp(value, 0.0F, brightest);
    return hdr ? client::displayed(std::move(picture)) : client::clamped(std::move(picture));
}

client::Image to_picture(const runtime::capture::Image& image, const Texels& texels) {
    constexpr uint32_t channels = 3;
    const runtime::capture::TexelLayout& layout = *texel_layout(image.format);
    client::Image picture({image.size.width, image.size.height}, channels);
    const std::span<float> values = picture.values();
    for (size_t index = 0; index < values.size(); ++index) {
        values[index] = layout.decode(std::span(texels).subspan(index / channels * layout.bytes), index % channels);
    }
    return picture;
}

Difference compare(const runtime::capture::Image& image, const Texels& replayed, const Texels& recorded, bool hdr) {
    constexpr double identical_db = 100;
    if (replayed == recorded) return {0, identical_db};
    Difference difference{
        .psnr = client::psnr(shown(to_picture(image, replayed), hdr), shown(to_picture(image, recorded), hdr))};
    const size_t bytes = texel_layout(image.format)->bytes;
    for (size_t at = 0; at < recorded.size(); at += bytes) {
        if (!std::ranges::equal(std::span(replayed).subspan(at, bytes), std::span(recorded).subspan(at, bytes))) {
            ++difference.pixels;
        }
    }
    return difference;
}

}  // namespace d4r::cli
