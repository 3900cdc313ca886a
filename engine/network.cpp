#include "engine/network.hpp"

#include "engine/base/embedded.hpp"

#include <algorithm>

namespace d4r::engine {

Network::Network(const vk::Context& context, Preset preset, const Target& target)
    : Network(context, read_model(model_file(preset)), target) {}

Network::Network(const vk::Context& context, const Model& model, const Target& target) {
    PackedWeights packed;
    trunk_ = make_trunk(context, model, target, packed);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(packed));
    staging_ = {context, bytes.size(), vk::Location::host};
    weights_ = {context, bytes.size()};
    std::ranges::copy(bytes, staging_.bytes().begin());
}

}  // namespace d4r::engine
