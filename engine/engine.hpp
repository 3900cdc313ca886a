// The upscaler on a borrowed Vulkan device. Callers serialise calls per Device, but for the making of an Upscaler.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace d4r::engine {

inline constexpr uint32_t min_output_size = 32;
inline constexpr uint32_t max_output_size = 8192;

enum class Backend : uint8_t { fp32, fp16, coopmat };
/// F has one set of weights for native size and one for 3x.
enum class Preset : uint8_t { e, f_native, f_3x, m, lite };

enum class Fault : uint8_t {
    invalid_argument,
    null_argument,
    unsupported_device,
    unsupported_input_format,
    unsupported_output_format,
    unwritable_output,
    unavailable_backend,
    unknown_device,
    unknown_feature,
    bad_model,
    out_of_memory,
    device_lost,
    platform,
};

/// The only exception that the engine and the floors above it throw, besides std::bad_alloc. what() is one line fit for
/// a player's log.
class Error : public std::runtime_error {
public:
    Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
    [[nodiscard]] Fault fault() const { return fault_; }

private:
    Fault fault_;
};

/// What is proven to be enabled on the device, which is less than what the GPU supports.
struct EnabledFeatures {
    bool shader_float16 = false;
    bool storage_buffer_16bit = false;
    bool subgroup_size_control = false;  ///< with computeFullSubgroups
    bool cooperative_matrix = false;     ///< with its extension and vulkanMemoryModel
};

/// Handles that the caller keeps alive for as long as the Device.
struct BorrowedDevice {
    VkInstance instance = VK_NULL_HANDLE;  ///< may be null, if get_instance_proc_addr does without it
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
    PFN_vkGetDeviceProcAddr get_device_proc_addr = nullptr;
    /// For a host that cannot bear to answer null: the one above is then asked only for core commands that this has.
    PFN_vkGetDeviceProcAddr screen = nullptr;
    /// The most that compile a network's pipelines. With 1 they are built in order, on the caller's.
    uint32_t compile_threads = 16;
};

/// The fastest backend that these features allow on this GPU. Every slower one works too.
[[nodiscard]] Backend best_backend(const BorrowedDevice& device, const EnabledFeatures& enabled);

/// Whether preset M would run on matrices with this backend, and its buffers are within the GPU's limit.
[[nodiscard]] bool suits_preset_m(const BorrowedDevice& device, const EnabledFeatures& enabled, Backend backend,
                                  VkExtent2D output);

/// What a GPU takes for a frame.
struct FrameTime {
    double whole_ms = 0;
    double trunk_ms = 0;
};

struct Model;

struct UpscalerDesc {
    VkExtent2D output{};  ///< the most that a frame may ask for
    Preset preset = Preset::e;
    Backend backend = Backend::fp32;
    EnabledFeatures enabled;
    bool hdr = false;
    bool motion_at_render_size = false;
    bool motion_jittered = false;
    bool depth_inverted = false;
    bool auto_exposure = false;  ///< an HDR frame without an exposure image is metered too
    bool upscale_alpha = false;
    bool is_timed = false;  ///< for Upscaler::time()
    /// From load_model(). It takes the place of the weights of any preset with its kind of network, and a layer
    /// table that of lite.
    std::shared_ptr<const Model> model;
};

/// A borrowed 2D view, and where the region of interest starts in it.
struct ImageRegion {
    VkImageView view = VK_NULL_HANDLE;
    VkFormat format = VK_FORMAT_UNDEFINED;
    VkExtent2D extent{};  ///< of the whole view
    VkOffset2D origin{};
    VkImageLayout layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;  ///< the output is always GENERAL
};

/// Asks for a timestamp before the first stage and one after each. The engine resets the queries that it writes.
struct Timestamps {
    VkQueryPool pool = VK_NULL_HANDLE;
    uint32_t first_query = 0;
};

struct FrameValues {
    VkExtent2D render{};                      ///< from 1x1 up to the output size; may change on every frame
    std::array<float, 2> jitter{};            ///< render pixels; texel i shows the scene at i + 0.5 - jitter
    std::array<float, 2> motion_scale{1, 1};  ///< to pixels of the motion image's own grid
    float pre_exposure = 1;
    float exposure_scale = 1;
    bool reset = false;
    std::optional<Timestamps> timestamps;
    /// Zero for the largest. It may change on every frame, and the history is then stretched.
    VkExtent2D output_size{};
    float fixed_exposure = 0;  ///< counts as an exposure image would, where there is none; 0 has the frame metered
    float mask_limit = 1;      ///< from 0 to 1: the most that the bias counts

    [[nodiscard]] VkExtent2D output_within(VkExtent2D largest) const {
        return output_size.width == 0 && output_size.height == 0 ? largest : output_size;
    }
};

struct Frame : FrameValues {
    ImageRegion colour;
    std::optional<ImageRegion> depth;  ///< without it, the motion should be dilated
    ImageRegion motion, output;
    std::optional<ImageRegion> exposure;
    std::optional<ImageRegion> bias_current;  ///< 1 favours this frame over the history
    std::shared_ptr<const void> views;        ///< owns any that were made for this frame, and is held while it may run
};

/// How a bias mask is made of the difference between two pictures.
struct MaskRecipe {
    bool tone_map = false;
    bool inverse_tone_map = false;
    bool largest_channel = false;  ///< else the length of the difference
    float scale = 1;
    std::optional<std::array<float, 2>> threshold;  ///< the mask is 0 below the first, and else the second
};

/// Each region starts at its image's corner.
struct MaskFrame {
    VkExtent2D size{};
    ImageRegion colour, opaque, mask;
    std::shared_ptr<const void> views;
};

enum class View : uint8_t { picture, motion, depth, rejection, split };

/// What is done to a picture after its reconstruction. None of it reaches the history.
struct Look {
    float sharpness = 0;  ///< 0 to 1
    View view = View::picture;
    bool indicator = false;
    std::string caption;  ///< the indicator's first line

    bool operator==(const Look&) const = default;
};

struct IndicatorPose {
    bool hidden = false;
    std::array<bool, 2> mirrored{};  ///< along x and y, for a game that turns its picture over afterwards
};

/// Owns what features share (weights, pipelines), and whatever destroyed features left to work still in flight.
/// Outlives its Upscalers; destroy it only when the GPU has finished with it.
class Device {
public:
    /// Compiled pipelines are kept in `cache_folder`, unless that is empty. It is made when first needed.
    explicit Device(const BorrowedDevice& borrowed, const std::u8string& cache_folder = {});
    ~Device();
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    [[nodiscard]] uint64_t memory_bytes() const;

    /// Keeps an object with `bytes` of memory for as long as the next frame in `cmd` may run; ledger.hpp has the rule.
    void hold(VkCommandBuffer cmd, std::shared_ptr<const void> object, uint64_t bytes);
    /// For a caller with a fence: nothing that was recorded into `cmd` is pending, or will be submitted.
    void forget(VkCommandBuffer cmd) noexcept;

    /// Records the making of a mask. The first call builds a small pipeline.
    void make_mask(VkCommandBuffer cmd, const MaskFrame& frame, const MaskRecipe& recipe);

    struct Impl;
    [[nodiscard]] Impl& impl() const { return *impl_; }

private:
    std::unique_ptr<Impl> impl_;
};

/// One upscaled view with its history. May be destroyed while its commands are unsubmitted or running.
class Upscaler {
public:
    /// Allocates and builds pipelines, and may run beside any other call. Nothing here submits or waits.
    Upscaler(Device& device, const UpscalerDesc& desc, const Look& look = {});
    ~Upscaler();
    Upscaler(const Upscaler&) = delete;
    Upscaler& operator=(const Upscaler&) = delete;

    /// Records one frame: no submit, wait, allocation or pipeline build. Throws before it records anything.
    void evaluate(VkCommandBuffer cmd, const Frame& frame);

    /// Starts a change, in place of any that is under way. What must be allocated or built for it is left to another
    /// thread, and frames go on as before until settle() takes it up. Another preset starts a new history.
    void request(Preset preset, const Look& look);
    /// True once no change is under way; it never waits. Throws what made a change fail, and drops that change.
    [[nodiscard]] bool settle();

    /// Changes the look at once, so it may allocate and build.
    void show(const Look& look);
    /// The game's own sharpness, which counts where the look has none.
    void sharpen(float sharpness);
    /// Allocates a new history, as if the upscaler had just been made with this preset.
    void restart(Preset preset);
    void pose_indicator(const IndicatorPose& pose);

    [[nodiscard]] Look look() const;
    /// Of the preset that runs, at the largest output size, once some 24 of its frames have run.
    [[nodiscard]] std::optional<FrameTime> time() const;
    /// Without what it shares with others.
    [[nodiscard]] uint64_t memory_bytes() const;

    /// In timestamp order: "exposure", "input", "trunk", "reconstruct".
    [[nodiscard]] static std::span<const char* const> stage_names();

    struct Impl;

private:
    std::unique_ptr<Impl> impl_;
};

}  // namespace d4r::engine
