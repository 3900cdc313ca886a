#include "ffx_shim/queries.hpp"

#include <algorithm>

#include "common/jitter.hpp"

namespace d4r::ffx {
namespace {

using runtime::Mode;

constexpr const char* version_name = "3.1.5 d4r";

struct Quality {
    Mode mode;
    double ratio;
};

Quality quality_of(uint32_t number) {
    constexpr std::array<Quality, 5> all{{{Mode::native, 1},
                                          {Mode::quality, 1.5},
                                          {Mode::balanced, 1.7},
                                          {Mode::performance, 2},
                                          {Mode::ultra_performance, 3}}};
    if (number < all.size()) return all.at(number);
    throw Failure(Result::runtime_error, "quality mode " + std::to_string(number) + " is unknown");
}

template <typename T>
void put(T* result, std::type_identity_t<T> value) {
    if (result) *result = value;
}

void list_versions(const AskVersions& ask) {
    if (!ask.count) return;
    const uint64_t capacity = *ask.count;
    *ask.count = type::effect(ask.create_type) == type::create ? 1 : 0;
    if (capacity == 0 || *ask.count == 0) return;
    put(ask.ids, version_id);
    put(ask.names, version_name);
}

void divide(const AskRenderSize& ask) {
    const auto truncated = [](uint32_t side, double ratio) {
        return static_cast<uint32_t>(std::min<double>(static_cast<float>(side) / static_cast<float>(ratio), side));
    };
    const auto [mode, ratio] = quality_of(ask.mode);
    const VkExtent2D render = runtime::render_sizes(ask.output, mode, {ratio, ratio, truncated}).optimal;
    put(ask.width, render.width);
    put(ask.height, render.height);
}

void count_phases(const AskPhases& ask) {
    if (ask.render_width == 0) throw Failure(Result::runtime_error, "the render width is 0");
    const float ratio = static_cast<float>(ask.output_width) / static_cast<float>(ask.render_width);
    put(ask.phases, static_cast<int32_t>(std::min(8 * (ratio * ratio), 1e9F)));
}

void jitter(const AskJitter& ask) {
    if (ask.phases <= 0) throw Failure(Result::runtime_error, "the number of jitter phases is not positive");
    const auto [x, y] =
        halton_jitter(static_cast<uint32_t>((int64_t{ask.index % ask.phases} + ask.phases) % ask.phases));
    put(ask.x, x);
    put(ask.y, y);
}

/// That of preset E, with its weights.
uint64_t estimate_bytes(VkExtent2D output) {
    constexpr uint64_t pixel_bytes = 22;
    constexpr uint64_t weight_bytes = 8 << 20;
    return pixel_bytes * std::min(output.width, engine::max_output_size) *
               std::min(output.height, engine::max_output_size) +
           weight_bytes;
}

}  // namespace

void answer(Upscaler* upscaler, Header& question) {
    const auto context = [&]() -> runtime::Context& { return runtime::required(upscaler, "the context")->context(); };
    switch (question.type) {
    case type::versions: return list_versions(as<AskVersions>(question));
    case type::render_size: return divide(as<AskRenderSize>(question));
    case type::phases: return count_phases(as<AskPhases>(question));
    case type::jitter: return jitter(as<AskJitter>(question));
    case type::memory: return put(as<AskMemory>(question).bytes, {context().describe().memory_bytes});
    case Extension::id: return context().exchange(as<Extension>(question));
    case type::ratio: {
        const auto [mode, ratio] = quality_of(as<AskRatio>(question).mode);
        return put(as<AskRatio>(question).ratio, static_cast<float>(runtime::ratio(mode, ratio)));
    }
    case type::memory_ahead: {
        const auto& ask = as<AskMemoryAhead>(question);
        return put(ask.bytes, {estimate_bytes(ask.max_output)});
    }
    case type::provider:
        std::ignore = context();
        as<AskProvider>(question) = {question, version_id, version_name};
        return;
    case type::inputs: as<AskInputs>(question) = {question, 1 | 2 | 4, 8 | 16}; return;
    default: throw unknown_descriptor(question);
    }
}

}  // namespace d4r::ffx
