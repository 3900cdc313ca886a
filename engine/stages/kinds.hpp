// The kinds of stage. A model file names one, and all else about its input stage and reconstruction follows from here.
#pragma once

#include "engine/base/target.hpp"
#include "engine/models/model.hpp"
#include "engine/stages/interface.hpp"

namespace d4r::engine {

struct StageKind {
    std::string_view input_kernel;  ///< empty if the reconstruction does its work, and there is no trunk
    std::string_view reconstruct_kernel;
    std::string_view apron_kernel = "apron";
    Needs uses = need::matrices;  ///< what those make use of, where the backend has it

    // The layers that the stages run themselves; one without outputs is left out.
    LayerShape embed{};                       ///< of a token's features
    LayerShape hidden{}, head{};              ///< from the trunk's result to a token's controls
    std::array<LayerShape, 3> quad_layers{};  ///< that each thread runs alone, with the weights as constants

    // In bytes for each token of its level: the trunk's result unless that has a buffer of its own, and a second one
    // of level 1.
    uint32_t result_bytes = 0;
    uint32_t decoded_bytes = 0;
    VkFormat state_format = VK_FORMAT_R8G8B8A8_SNORM;
    bool has_state_in_guide = false;  ///< which leaves the last control free to make the picture crisper
    /// Before its sigmoid: a history forgets at least one part in 1 + 2 to this power. A limit brings others with it.
    uint32_t most_keep = glsl::ANY_KEEP;

    [[nodiscard]] constexpr bool has_trunk() const { return !input_kernel.empty(); }
    [[nodiscard]] constexpr uint32_t token_bytes() const { return sizeof(uint16_t) * embed.outputs; }

    /// Those of them that it has.
    [[nodiscard]] std::vector<LayerShape> layers() const {
        std::vector all{embed, hidden, head};
        all.insert(all.end(), quad_layers.begin(), quad_layers.end());
        std::erase_if(all, [](const LayerShape& shape) { return shape.outputs == 0; });
        return all;
    }
};

/// The reconstruction runs the U-Net's last decoder level.
inline constexpr StageKind decoding_stages{
    .input_kernel = "input",
    .reconstruct_kernel = "reconstruct",
    .embed = {"embed", 1, 4 * glsl::FEATURES, glsl::TOKEN_CHANNELS, Activation::none},
    .hidden = {"up0.a", 1, glsl::DECODED_CHANNELS, glsl::DECODED_CHANNELS},
    .head = {"head", 1, glsl::DECODED_CHANNELS, 4 * glsl::CONTROLS, Activation::none},
    .result_bytes = glsl::DECODED_CHANNELS,
    .decoded_bytes = glsl::DECODED_CHANNELS};

/// The same, and its head sees the features of each quad's pixels again, which gives it two controls for each.
inline constexpr StageKind second_look_stages = [] {
    StageKind kind = decoding_stages;
    kind.quad_layers = {{{"look.a", 1, glsl::PIXEL_FEATURES + glsl::CONTROLS, glsl::LOOK_CHANNELS},
                         {"look.b", 1, glsl::LOOK_CHANNELS, glsl::LOOK_CHANNELS, Activation::none}}};
    return kind;
}();

/// The same, in less memory, and with a history that forgets.
inline constexpr StageKind compact_stages = [] {
    StageKind kind = second_look_stages;
    kind.has_state_in_guide = true;
    kind.most_keep = 4;
    return kind;
}();

/// The transformer's head sees all features again.
inline constexpr StageKind fused_stages{
    .input_kernel = "input",
    .reconstruct_kernel = "fused_reconstruct",
    .embed = {"embed", 1, 4 * glsl::FEATURES, glsl::WIDE_TOKEN_CHANNELS, Activation::none},
    .hidden = {"fuse", 1, glsl::WIDE_TOKEN_CHANNELS + 4 * glsl::FEATURES, glsl::FUSED_CHANNELS},
    .head = {"head", 1, glsl::FUSED_CHANNELS, 4 * glsl::FINE_CONTROLS, Activation::none}};

/// The same, with a history that forgets.
inline constexpr StageKind forgetting_stages = [] {
    StageKind kind = fused_stages;
    kind.most_keep = compact_stages.most_keep;
    return kind;
}();

/// Half the features, and a filter that does not read the history.
inline constexpr StageKind table_stages{
    .input_kernel = "table_input",
    .reconstruct_kernel = "table_reconstruct",
    .uses = need::halves,
    .embed = {"embed", 1, 4 * glsl::TABLE_FEATURES, glsl::TOKEN_CHANNELS, Activation::none},
    .head = {"head", 1, glsl::TOKEN_CHANNELS, 4 * glsl::TABLE_CONTROLS, Activation::none},
    .result_bytes = 2 * glsl::TOKEN_CHANNELS};

/// The whole frame in one dispatch.
inline constexpr StageKind direct_stages{
    .reconstruct_kernel = "direct",
    .apron_kernel = "direct_apron",
    .uses = need::halves,
    .quad_layers = {{{"first", 1, glsl::DIRECT_FEATURES, glsl::DIRECT_FIRST},
                     {"second", 1, glsl::DIRECT_FIRST, glsl::DIRECT_SECOND},
                     {"head", 1, glsl::DIRECT_SECOND, glsl::DIRECT_CONTROLS, Activation::none}}},
    .state_format = VK_FORMAT_R8G8_SNORM,
    .most_keep = 5};

[[nodiscard]] constexpr const StageKind& stage_kind(StageKindId id) {
    return *std::array{&decoding_stages, &fused_stages,  &table_stages,     &second_look_stages,
                       &compact_stages,  &direct_stages, &forgetting_stages}
                .at(static_cast<size_t>(id));
}

}  // namespace d4r::engine
