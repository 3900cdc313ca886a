#include "engine/overlay/indicator.hpp"

#include "engine/overlay/font.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace d4r::engine {
namespace {

constexpr int32_t rows_per_dot = 400;  // two pixels on a Steam Deck, five at 4K
constexpr int32_t margin_dots = 4;

struct Push {
    glsl::IndicatorConstants constants;
    std::array<std::array<char, glsl::TEXT_COLUMNS>, glsl::TEXT_ROWS> text{};
};

std::string size_text(glsl::ivec2 size) {
    return std::to_string(size[0]) + "x" + std::to_string(size[1]);
}

/// The median, which is steady enough to read. Not by printf, whose decimal sign is the game's to choose.
std::string time_text(const std::vector<double>& milliseconds) {
    if (milliseconds.empty()) {
        return "-.--";
    }
    const long hundredths = std::lround(std::min(milliseconds[milliseconds.size() / 2], 999.0) * 100);
    return std::to_string(hundredths / 100) + "." + std::to_string(100 + hundredths % 100).substr(1);
}

}  // namespace

std::unique_ptr<OverlayPass> Indicator::make_pass(const Stages& stages) {
    return std::make_unique<OverlayPass>(
        stages, std::vector{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}, sizeof(Push),
        "indicator");
}

Indicator::Indicator(const OverlayPass& pass)
    : pass_(&pass),
      font_(pass.own_layout().context(), sizeof(Font), vk::Location::host),
      clock_(pass.own_layout().context(), 2),
      set_(pass.own_layout(), 1) {
    std::memcpy(font_.bytes().data(), indicator_font().data(), sizeof(Font));
}

void Indicator::attach(const FeatureMemory& memory) const {
    set_.write(0, {memory.exposure.whole(), font_.whole()});
}

void Indicator::record(const vk::Commands& commands, VkDescriptorSet game_set, const glsl::StageConstants& stages,
                       const Look& look, std::array<bool, 2> mirrored) {
    clock_.mark(commands, 1);
    const std::array<std::string, glsl::TEXT_ROWS> lines{
        look.caption, size_text(stages.render_size) + ">" + size_text(stages.output_size),
        "GPU " + time_text(clock_.spans(0, 1)) + " ms"};
    const int32_t dot = std::max(stages.output_size[1] / rows_per_dot, 1);
    Push push{{.flags = stages.flags,
               .typed_output = stages.typed_output,
               .output_limit = stages.output_limit,
               .dot_size = static_cast<uint32_t>(dot)}};
    size_t columns = 0;
    for (size_t row = 0; row < lines.size(); ++row) {
        columns = std::max(columns, lines[row].copy(push.text[row].data(), glsl::TEXT_COLUMNS));
    }

    const std::array<size_t, 2> text_dots{(columns - 1) * glsl::CELL_WIDTH + glsl::GLYPH_WIDTH,
                                          (glsl::TEXT_ROWS - 1) * glsl::CELL_HEIGHT + glsl::GLYPH_HEIGHT};
    const int32_t margin = margin_dots * dot;
    glsl::IndicatorConstants& box = push.constants;
    for (size_t axis = 0; axis < 2; ++axis) {
        const int32_t picture = stages.output_size[axis];
        const auto dots = static_cast<int32_t>(text_dots[axis] + glsl::TEXT_BORDER + glsl::TEXT_BORDER);
        box.size[axis] = std::clamp(picture - margin, 0, dots * dot);
        box.corner[axis] = stages.output_origin[axis] + (mirrored[axis] ? picture - 1 - margin : margin);
        box.direction[axis] = mirrored[axis] ? -1 : 1;
    }
    commands.barrier();
    pass_->record(commands, {set_[0], game_set}, push, box.size);
}

}  // namespace d4r::engine
