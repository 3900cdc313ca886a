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

    /// Those of the three that it has.
    [[nodiscard]] std::vector<LayerShape> layers() const {
        std::vector all{embed(), hidden(), head()};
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
    return *std::array{&decoding_stages, &fine_stages, &lite_stages}.at(static_cast<size_t>(id));
}

}  // namespace d4r::engine
