// Carries a new feature's history from frame to frame in buffers, until one of its frames is known to have run.
//
// Till then no frame may count on a layout that an earlier one gave, since that one may never be submitted. And giving
// an image its first layout drops what it holds, which would cost the history of frames that are merely pending.
// Buffers have no layout. These lie in the two history images' own memory, so they take none.
#pragma once

#include "engine/stages/feature_memory.hpp"

namespace d4r::engine {

/// After the frame that wrote `turn`. The images' contents are lost, so the next frame must restore them.
void stash_history(const vk::Commands& commands, const FeatureMemory& memory, size_t turn);
/// Leaves the images of `turn`, and the state, in the GENERAL layout. A barrier must follow.
void restore_history(const vk::Commands& commands, const FeatureMemory& memory, size_t turn);

}  // namespace d4r::engine
