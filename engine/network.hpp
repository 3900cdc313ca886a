// A preset made ready for one backend: its pipelines and weights, which all features of a device share.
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
    [[nodiscard]] const vk::Buffer& weights() const { return weights_; }

    /// A recorded command buffer may never be submitted, so every frame uploads the weights until one is known to
    /// have run. Those frames may still be pending by then, which is why the staging buffer stays.
    [[nodiscard]] bool needs_upload() const { return !uploaded_; }
    void record_upload(const vk::Commands& commands) const { commands.copy(staging_, weights_); }
    void record_lane_order(const vk::Commands& commands) const { lane_order_->record(commands); }
    void note_finished_frame() { uploaded_ = true; }

private:
    std::unique_ptr<Trunk> trunk_;
    vk::Buffer staging_;
    vk::Buffer weights_;
    std::optional<LaneOrder> lane_order_;
    bool uploaded_ = false;
};

}  // namespace d4r::engine
