#include "engine/network.hpp"

#include "engine/base/embedded.hpp"

#include <algorithm>

namespace d4r::engine {

Network::Network(const vk::Context& context, Preset preset, const Target& target)
    : Network(context, read_model(model_file(preset)), target) {}

Network::Network(const vk::Context& context, const Model& model, const Target& target) {
    PackedWeights packed;
    trunk_ = trunk_kind(model.network).make(context, model, target, packed);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(packed));
    weights_ = {context, bytes.size(), vk::Location::host};
    // Stages that run on matrices share their buffer with a trunk that does.
    lane_order_.emplace(context, trunk_->stages().capabilities());
    std::ranges::copy(bytes, weights_.bytes().begin());
}

}  // namespace d4r::engine
