// Makes a game's bias mask of its picture with and without translucent things.
#pragma once

#include "engine/ledger.hpp"

namespace d4r::engine {

class MaskMaker {
public:
    explicit MaskMaker(const vk::Context& context);

    /// The frame has passed check_mask_frame(), and the ledger has begun it.
    void record(const vk::Commands& commands, Ledger& ledger, const MaskFrame& frame, const MaskRecipe& recipe);

private:
    vk::SetLayout set_layout_;
    vk::PipelineLayout layout_;
    vk::Pipeline pipeline_;
    FrameSets sets_;
};

}  // namespace d4r::engine
