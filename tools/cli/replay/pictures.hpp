// Output texels as pictures, and how two of them differ.
#pragma once

#include "tools/client/image.hpp"
#include "ngx_shim/capture/call.hpp"

namespace d4r::cli {

/// RGB, in the game's encoding.
[[nodiscard]] client::Image to_picture(const ngx::capture::Image& image, const ngx::capture::Texels& texels);

struct Difference {
    uint64_t pixels = 0;  ///< that differ in any bit, alpha included
    double psnr = 0;      ///< of RGB as it is shown, in dB and at most 100
};

[[nodiscard]] Difference compare(const ngx::capture::Image& image, const ngx::capture::Texels& replayed,
                                 const ngx::capture::Texels& recorded, bool hdr);

}  // namespace d4r::cli
