#include "comparison.hpp"

#include <stb/stb_easy_font.h>

#include <algorithm>
#include <array>
#include <vector>

namespace d4r::cli {
namespace {

using client::Image;
using client::Size;

constexpr uint32_t zoom = 4;
constexpr uint32_t gap = 4;
constexpr uint32_t label_height = 16;  // in the font's units
constexpr float background = 0.08F;

void paste(Image& sheet, const Image& picture, uint32_t left, uint32_t top) {
    for (uint32_t y = 0; y < picture.size().height; ++y) {
        for (uint32_t x = 0; x < picture.size().width; ++x) {
            for (uint32_t c = 0; c < 3; ++c) sheet.at(left + x, top + y, c) = picture.at(x, y, c);
        }
    }
}

/// Repeats pixels, so that the enlargement hides nothing.
Image enlarge(const Image& picture, uint32_t factor, Size size, uint32_t left, uint32_t top) {
    Image result(size, 3);
    for (uint32_t y = 0; y < size.height; ++y) {
        for (uint32_t x = 0; x < size.width; ++x) {
            for (uint32_t c = 0; c < 3; ++c) result.at(x, y, c) = picture.at(left + x / factor, top + y / factor, c);
        }
    }
    return result;
}

/// Text that does not fit is cut off.
Image draw_label(std::string text, uint32_t width) {
    struct Vertex {
        float x, y, z;
        uint32_t colour;
    };
    using Quad = std::array<Vertex, 4>;  // clockwise from the top left
    constexpr size_t most_quads_per_letter = 16;
    std::vector<Quad> quads(text.size() * most_quads_per_letter);
    quads.resize(
        stb_easy_font_print(4, 4, text.data(), nullptr, quads.data(), static_cast<int>(quads.size() * sizeof(Quad))));

    Image label({width, label_height}, 3, background);
    for (const Quad& quad : quads) {
        const uint32_t right = std::min(static_cast<uint32_t>(quad[2].x), width);
        const uint32_t bottom = std::min(static_cast<uint32_t>(quad[2].y), label_height);
        for (auto y = static_cast<uint32_t>(quad[0].y); y < bottom; ++y) {
            for (auto x = static_cast<uint32_t>(quad[0].x); x < right; ++x) std::fill_n(&label.at(x, y, 0), 3, 1.0F);
        }
    }
    return label;
}

}  // namespace

Image compose_comparison(std::span<const Panel> panels) {
    const Size size = panels.front().picture.size();
    const uint32_t text_scale = std::max(size.width / 240, 1U);
    const Size bar{size.width, label_height * text_scale};
    const auto count = static_cast<uint32_t>(panels.size());
    Image sheet({count * (size.width + gap) - gap, bar.height + 2 * size.height + gap}, 3, background);

    const auto middle = [](uint32_t length) { return (length - length / zoom) / 2; };
    uint32_t left = 0;
    for (const Panel& panel : panels) {
        paste(sheet, enlarge(draw_label(panel.label, size.width), text_scale, bar, 0, 0), left, 0);
        paste(sheet, panel.picture, left, bar.height);
        paste(sheet, enlarge(panel.picture, zoom, size, middle(size.width), middle(size.height)), left,
              bar.height + size.height + gap);
        left += size.width + gap;
    }
    return sheet;
}

}  // namespace d4r::cli
