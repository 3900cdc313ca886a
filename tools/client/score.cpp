#include "tools/client/score.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "tools/client/error.hpp"

namespace d4r::client {
namespace {

constexpr std::array<size_t, 2> early_frames{3, 11};
constexpr double least_squared_error = 1e-10;

struct Tap {
    uint32_t source = 0;
    float weight = 0;
};

std::array<Tap, 4> catmull_rom_taps(uint32_t target, uint32_t target_length, uint32_t source_length, float jitter) {
    const double centre = ((target + 0.5) * source_length / target_length) - 0.5 + jitter;
    std::array<Tap, 4> taps;
    double position = std::floor(centre) - 1;
    for (Tap& tap : taps) {
        const double d = std::abs(position - centre);
        const double weight = d < 1 ? (((1.5 * d) - 2.5) * d * d) + 1 : (((((-0.5 * d) + 2.5) * d) - 4) * d) + 2;
        tap = {.source = static_cast<uint32_t>(std::clamp(position, 0.0, source_length - 1.0)),
               .weight = static_cast<float>(weight)};
        position += 1;
    }
    return taps;
}

/// Resamples the rows and writes them as columns, so that two calls do both axes.
Image resample_and_transpose(const Image& image, uint32_t length, float jitter) {
    Image result({.width = image.size().height, .height = length}, image.channels());
    for (uint32_t target = 0; target < length; ++target) {
        for (const Tap& tap : catmull_rom_taps(target, length, image.size().width, jitter)) {
            for (uint32_t row = 0; row < image.size().height; ++row) {
                for (uint32_t channel = 0; channel < image.channels(); ++channel) {
                    result.at(row, target, channel) += tap.weight * image.at(tap.source, row, channel);
                }
            }
        }
    }
    return result;
}

Image difference(Image image, const Image& other) {
    if (image.size() != other.size() || image.channels() != other.channels()) {
        throw Error("images of different shapes cannot be compared");
    }
    std::ranges::transform(image.values(), other.values(), image.values().begin(), std::minus{});
    return image;
}

double psnr_of_error(const Image& error) {
    double sum = 0;
    for (const double value : error.values()) {
        sum += value * value;
    }
    return -10 * std::log10(std::max(sum / static_cast<double>(error.values().size()), least_squared_error));
}

std::optional<double> mean(const std::vector<double>& values) {
    if (values.empty()) {
        return std::nullopt;
    }
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

float tone_map(float linear) {
    const float positive = std::max(linear, 0.0F);
    return positive / (1 + positive);
}

float srgb_encode(float mapped) {
    const float value = std::clamp(mapped, 0.0F, 1.0F);
    return value <= 0.0031308F ? 12.92F * value : (1.055F * std::pow(value, 1 / 2.4F)) - 0.055F;
}

Image tone_mapped(Image linear) {
    std::ranges::transform(linear.values(), linear.values().begin(), tone_map);
    return linear;
}

Image srgb_encoded(Image mapped) {
    std::ranges::transform(mapped.values(), mapped.values().begin(), srgb_encode);
    return mapped;
}

Image clamped(Image image) {
    for (float& value : image.values()) value = std::clamp(value, 0.0F, 1.0F);
    return image;
}

Image displayed(Image linear) {
    return srgb_encoded(tone_mapped(std::move(linear)));
}

Image bicubic(const Image& image, Size output, Jitter jitter) {
    return resample_and_transpose(resample_and_transpose(image, output.width, jitter[0]), output.height, jitter[1]);
}

double psnr(const Image& image, const Image& reference) {
    return psnr_of_error(difference(image, reference));
}

void Scorer::add(size_t frame, const Image& output, const Image& reference) {
    Image error = difference(displayed(output), displayed(reference));
    all_.push_back(psnr_of_error(error));
    if (std::ranges::count(early_frames, frame) != 0) {
        early_.push_back(all_.back());
    }
    if (previous_frame_ && *previous_frame_ + 1 == frame) {
        temporal_.push_back(psnr(error, previous_error_));
    }
    previous_frame_ = frame;
    previous_error_ = std::move(error);
}

Scores Scorer::scores() const {
    return {.psnr = mean(all_), .psnr_early = mean(early_), .tpsnr = mean(temporal_)};
}

}  // namespace d4r::client
