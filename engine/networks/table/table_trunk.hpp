// The trunk of preset lite, and of any model that is a layer table.
#pragma once

#include "engine/networks/trunk.hpp"

namespace d4r::engine {

[[nodiscard]] std::unique_ptr<Trunk> make_table_trunk(const vk::Context& context, const Model& model,
                                                      const Target& target, PackedWeights& weights);

}  // namespace d4r::engine
