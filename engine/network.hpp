// A preset made ready for one backend: its pipelines and packed weights, which all features of a device share.
#pragma once

#include "engine/base/lane_order.hpp"
#include "engine/networks/trunk.hpp"

namespace d4r::engine {

class Network {
public:
    Network(const vk::Context& context, const Model& model, const Target& target);
    Network(const vk::Context& context, Preset preset, const Target& target);

    [[nodiscard]] Stages& stages() { return trunk_->stages(); }
    [[nodiscard]] const Trunk& trunk() const { return *trunk_; }
    /// In host memory. The GPU only reads them, so features on different queues need not wait for each other.
    [[nodiscard]] const vk::Buffer& weights() const { return weights_; }
    [[nodiscard]] const LaneOrder& lane_order() const { return *lane_order_; }

private:
    std::unique_ptr<Trunk> trunk_;
    vk::Buffer weights_;
    std::optional<LaneOrder> lane_order_;
};

}  // namespace d4r::engine
