// What a game asks of an upscaler, in plain values, whichever ABI carries it. Failures throw Error.
#pragma once

#include "tools/client/device.hpp"
#include "tools/client/frame.hpp"

namespace d4r::client {

struct FeatureDesc {
    Size render;
    Size output;
    bool hdr = true;
    bool depth_inverted = true;
    bool auto_exposure = false;
    ngx::Preset preset = ngx::Preset::automatic;
    ngx::Backend backend = ngx::Backend::automatic;
    std::string model;  ///< the UTF-8 path of a model file; empty: the preset's own
    bool motion_at_render_size = true;
    bool motion_jittered = false;
    bool upscale_alpha = false;
    bool has_output_origin = false;  ///< else a frame's is not passed on
};

struct Region {
    const Texture* texture = nullptr;  ///< null: the game has no such image
    Origin origin{};
};

struct FrameDesc {
    Region colour, depth, motion, mask, exposure, output;
    Size render;
    FrameValues values;
    /// A VkQueryPool, in which the library writes a timestamp before its stages and one after each.
    void* timestamp_pool = nullptr;
    uint32_t first_timestamp = 0;
};

/// Destroying it releases it. `commands` is what a Device::Recorder gets.
class Feature {
public:
    virtual ~Feature() = default;

    /// States the frame that evaluate() records, until the next call.
    virtual void bind(const FrameDesc& frame) = 0;
    virtual void evaluate(void* commands) = 0;
    virtual void release() = 0;

    // What the library chose.
    [[nodiscard]] virtual ngx::Preset preset() const = 0;
    [[nodiscard]] virtual ngx::Backend backend() const = 0;
    /// In the order of their timestamps.
    [[nodiscard]] virtual std::vector<std::string> stage_names() const = 0;
};

/// A loaded library, on one device. Outlives its features.
class Abi {
public:
    virtual ~Abi() = default;

    [[nodiscard]] virtual std::unique_ptr<Feature> create(void* commands, const FeatureDesc& desc) = 0;
    /// The library's own count, for all of its features.
    [[nodiscard]] virtual uint64_t memory_bytes() const = 0;
};

}  // namespace d4r::client
