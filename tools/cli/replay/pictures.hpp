// Output texels as pictures, and how two of them differ.
#pragma once

#include "runtime/capture/call.hpp"
#include "tools/client/image.hpp"

namespace d4r::cli {

/// RGB, in the game's encoding.
[[nodiscard]] client::Image to_picture(const runtime::capture::Image& image, const runtime::capture::Texels& texels);

/// Display-encoded, from 0 to 1.
[[nodiscard]] client::Image shown(client::Image picture, bool hdr);

struct Difference {
    uint64_t pixels = 0;  ///< that differ in any bit, alpha included
    double psnr = 0;      ///< of RGB as it is shown, in dB and at most 100
};

[[nodiscard]] Difference compare(const runtime::capture::Image& image, const runtime::capture::Texels& replayed,
                                 const runtime::capture::Texels& recorded, bool hdr);

}  // namespace d4r::cli
