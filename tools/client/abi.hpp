// What a game asks of an upscaler, in plain values, whichever ABI carries it. Failures throw Error.
#pragma once

#include "tools/client/device.hpp"
#include "tools/client/frame.hpp"
#include "tools/client/log.hpp"

namespace d4r::client {

/// The ABIs, each of which has a library of its own.
enum class Front : uint8_t { ngx, ffx, xess, d4r };
inline constexpr Front all_fronts[] = {Front::ngx, Front::ffx, Front::xess, Front::d4r};

[[nodiscard]] constexpr std::string_view name(Front front) {
    return std::array{"ngx", "ffx", "xess", "d4r"}.at(static_cast<size_t>(front));
}

/// What a Vulkan game gives to the library. Null stands for the loader's own.
struct VulkanLoaders {
    PFN_vkGetInstanceProcAddr instance = nullptr;
    PFN_vkGetDeviceProcAddr device = nullptr;
};

// An ABI leaves out whatever it has no place for.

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
    Size output_size;  ///< zero: that of creation
    FrameValues values;
    /// A VkQueryPool, in which the library writes a timestamp before its stages and one after each.
    void* timestamp_pool = nullptr;
    uint32_t first_timestamp = 0;
};

/// 0 for success, and else the ABI's own number.
using Code = int32_t;

/// Destroying it releases it. `commands` is what a Device::Recorder gets.
class Feature {
public:
    virtual ~Feature() = default;

    [[nodiscard]] virtual Code attempt_create(void* commands) = 0;
    void create(void* commands) { check(attempt_create(commands), "create the upscaler"); }
    [[nodiscard]] virtual bool is_live() const = 0;
    /// States the frame that evaluate() records, until the next call.
    virtual void bind(const FrameDesc& frame) = 0;
    [[nodiscard]] virtual Code attempt_frame(void* commands) = 0;
    void evaluate(void* commands) { check(attempt_frame(commands), "upscale a frame"); }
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

    /// Comes before any feature. The library's lines go to hear().
    virtual void start(VulkanLoaders loaders) = 0;
    virtual void stop() noexcept {}

    /// One that is not yet created.
    [[nodiscard]] virtual std::unique_ptr<Feature> prepare(const FeatureDesc& desc) = 0;
    [[nodiscard]] std::unique_ptr<Feature> create(void* commands, const FeatureDesc& desc) {
        std::unique_ptr<Feature> feature = prepare(desc);
        feature->create(commands);
        return feature;
    }
    /// The library's own count, for all of its features.
    [[nodiscard]] virtual uint64_t memory_bytes() const = 0;
};

}  // namespace d4r::client
