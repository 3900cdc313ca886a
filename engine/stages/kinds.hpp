// The kinds of stage. A model file names one, and all else about its input stage and reconstruction follows from here.
#pragma once

#include "engine/base/target.hpp"
#include "engine/models/model.hpp"
#include "engine/stages/interface.hpp"

namespace d4r::engine {

struct StageKind {
    std::string_view input_kernel;
    std::string_view reconstruct_kernel;
    Needs uses = 0;  ///< what those make use of, where the backend has it

    // For each quad.
    uint32_t features = 0;
    uint32_t controls = 0;

    // The channels of the layers that the stages run themselves; 0 leaves a layer out.
    uint32_t token_channels = 0;  ///< `embed` makes them of a token's features
    uint32_t head_inputs = 0;     ///< `head` makes a token's controls of them
    bool has_hidden = false;      ///< `up0.a` comes before the head
    bool has_look = false;        ///< `look.a` and `look.b` come after it, for each quad

    // Memory, in bytes for each token of its level. Without these the trunk has a buffer of its own for the features,
    // and turns them into controls there.
    uint32_t token_bytes = 0;    ///< of what the input stage writes, and of the trunk's result
    uint32_t decoded_bytes = 0;  ///< of a second result, of level 1

    [[nodiscard]] constexpr LayerShape embed() const {
        return {"embed", 1, 4 * features, token_channels, Activation::none};
    }
    [[nodiscard]] constexpr LayerShape hidden() const {
        return {"up0.a", 1, head_inputs, has_hidden ? head_inputs : 0};
    }
    [[nodiscard]] constexpr LayerShape head() const {
        return {"head", 1, head_inputs, head_inputs != 0 ? 4 * controls : 0, Activation::none};
    }

    [[nodiscard]] constexpr std::array<LayerShape, 2> look() const {
        const uint32_t outputs = has_look ? glsl::LOOK_CHANNELS : 0;
        return {{{"look.a", 1, glsl::PIXEL_FEATURES + controls, outputs},
                 {"look.b", 1, outputs, outputs, Activation::none}}};
    }

    /// Those of them that it has.
    [[nodiscard]] std::vector<LayerShape> layers() const {
        std::vector all{embed(), hidden(), head(), look()[0], look()[1]};
        std::erase_if(all, [](const LayerShape& shape) { return shape.outputs == 0; });
        return all;
    }
};

/// The reconstruction runs the network's last decoder level.
inline constexpr StageKind decoding_stages{.input_kernel = "input",
                                           .reconstruct_kernel = "reconstruct",
                                           .uses = need::matrices,
                                           .features = glsl::FEATURES,
                                           .controls = glsl::CONTROLS,
                                           .token_channels = glsl::TOKEN_CHANNELS,
                                           .head_inputs = glsl::DECODED_CHANNELS,
                                           .has_hidden = true,
                                           .token_bytes = 2 * glsl::TOKEN_CHANNELS,
                                           .decoded_bytes = glsl::DECODED_CHANNELS};

/// The same, and its head sees the features of each quad's pixels again, which gives it two controls for each.
inline constexpr StageKind second_look_stages = [] {
    StageKind kind = decoding_stages;
    kind.has_look = true;
    return kind;
}();

/// No layers, and two more controls for each pixel.
inline constexpr StageKind fine_stages{.input_kernel = "input",
                                       .reconstruct_kernel = "reconstruct",
                                       .features = glsl::FEATURES,
                                       .controls = glsl::FINE_CONTROLS};

/// Half the features, and a filter that does not read the history.
inline constexpr StageKind lite_stages{.input_kernel = "lite_input",
                                       .reconstruct_kernel = "lite_reconstruct",
                                       .uses = need::halves,
                                       .features = glsl::LITE_FEATURES,
                                       .controls = glsl::LITE_CONTROLS,
                                       .token_channels = glsl::TOKEN_CHANNELS,
                                       .head_inputs = glsl::TOKEN_CHANNELS,
                                       .token_bytes = 2 * glsl::TOKEN_CHANNELS};

[[nodiscard]] constexpr const StageKind& stage_kind(StageKindId id) {
    return *std::array{&decoding_stages, &fine_stages, &lite_stages, &second_look_stages}.at(static_cast<size_t>(id));
}

}  // namespace d4r::engine
