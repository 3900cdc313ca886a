// A feature that a host has created: a frame's way through the settings, the capture and the interop to the engine.
#pragma once

#include "interop/device.hpp"
#include "runtime/capture/recorder.hpp"
#include "runtime/live_upscaler.hpp"

namespace d4r::runtime {

/// Made without its device's lock, and then used under it. What it is given by reference is that device's.
class LiveFeature {
public:
    LiveFeature(uint32_t id, const Order& order, const Settings& settings, engine::Device& engine,
                interop::Device& interop, capture::Recorder& recorder);

    [[nodiscard]] const Plan& plan() const { return upscaler_.plan(); }
    [[nodiscard]] uint64_t memory_bytes() const { return upscaler_.memory_bytes(); }

    void capture_creation() noexcept;
    void evaluate(void* commands, const interop::Frame& given);
    void capture_release() noexcept;

private:
    void join_capture() noexcept;

    uint32_t id_;
    Order order_;  ///< as it was given
    engine::Device& engine_;
    interop::Device& interop_;
    capture::Recorder& recorder_;
    LiveUpscaler upscaler_;
    bool has_history_ = false;
    uint32_t joined_capture_ = 0;  ///< the number of the last that holds its creation
};

}  // namespace d4r::runtime
