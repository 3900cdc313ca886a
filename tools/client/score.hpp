// Picture quality: display mapping, the bicubic baseline and PSNR.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "tools/client/image.hpp"

namespace d4r::client {

/// x / (1 + x); negative values count as 0.
[[nodiscard]] float tone_map(float linear);
[[nodiscard]] float srgb_encode(float mapped);
[[nodiscard]] Image tone_mapped(Image linear);
[[nodiscard]] Image srgb_encoded(Image mapped);
/// Limited to the range 0 to 1.
[[nodiscard]] Image clamped(Image image);
/// Linear HDR as it is shown and scored: tone-mapped, then sRGB-encoded.
[[nodiscard]] Image displayed(Image linear);

/// Catmull-Rom resampling that takes the jitter back out.
[[nodiscard]] Image bicubic(const Image& image, Size output, Jitter jitter);

/// In dB for a peak of 1, and at most 100. The images must have the same shape.
[[nodiscard]] double psnr(const Image& image, const Image& reference);

/// Means in dB; empty where no frame qualified.
struct Scores {
    std::optional<double> psnr;
    std::optional<double> psnr_early;  ///< frames 3 and 11 only
    std::optional<double> tpsnr;       ///< of the change between consecutive scored frames
};

class Scorer {
public:
    /// Takes linear images, in rising order of `frame`.
    void add(size_t frame, const Image& output, const Image& reference);
    [[nodiscard]] Scores scores() const;

private:
    std::vector<double> all_, early_, temporal_;
    std::optional<size_t> previous_frame_;
    Image previous_error_;
};

}  // namespace d4r::client
