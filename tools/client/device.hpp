// The part of a game that depends on its graphics API: a device, its textures and its commands. Failures throw Error.
#pragma once

#include <functional>
#include <memory>

#include "ngx/extension.hpp"
#include "tools/client/texels.hpp"

namespace d4r::client {

enum class Api : uint8_t { vulkan, d3d11, d3d12 };

#ifdef _WIN32
inline constexpr Api all_apis[] = {Api::vulkan, Api::d3d11, Api::d3d12};
#else
inline constexpr Api all_apis[] = {Api::vulkan};
#endif

[[nodiscard]] std::string_view name(Api api);

struct DeviceOptions {
    Api api = Api::vulkan;
    std::string gpu;  ///< an index or part of a name; empty: the most capable kind of device

    // The rest is for Vulkan.
    uint32_t features = ngx::device_feature::all;  ///< to enable where the GPU has them
    uint32_t vulkan_version = VK_API_VERSION_1_3;  ///< an older one has no feature but shader_float16
    bool robust = false;                           ///< robust buffer and image access, as vkd3d-proton asks for
    bool validate = false;                         ///< with synchronisation validation; throws if the layer is missing
    bool timeline_semaphores = false;              ///< for VulkanCommands::submit_held()
    bool pipeline_statistics = false;
    std::vector<const char*> extensions;  ///< further ones, of the device
    /// Lets a library add to what the device will be created with.
    std::function<void(VkInstance, VkPhysicalDevice, void*& chain, std::vector<const char*>& extensions)> amend;
};

/// Whether DeviceOptions::gpu names this GPU.
[[nodiscard]] bool device_matches(std::string_view wanted, size_t index, std::string_view name);

/// How a game made a texture, and how it leaves it.
struct Usage {
    enum class State : uint8_t { sampled, storage, render_target };
    enum class Storage : uint8_t {
        real,
        none,
        claimed,  ///< on Vulkan it is called writable, and is so only where its format allows
    };

    State state = State::sampled;     ///< in which it rests between calls
    Storage storage = Storage::real;  ///< whether shaders can write one that rests as storage
    bool is_target = false;           ///< it can be rendered to and written, whatever its state
    bool is_simultaneous = false;     ///< on Direct3D 12 it keeps one layout
    bool has_siblings = false;        ///< further mip levels and layers; on Vulkan the view is of a later one of each
    bool views_stencil = false;       ///< on Vulkan the view is the one that is rendered to

    [[nodiscard]] bool is_writable() const { return state == State::storage && storage != Storage::none; }
};

inline constexpr Usage output_usage{.state = Usage::State::storage};

struct TextureDesc {
    Size size;
    Format format = formats::rgba16f;
    Usage usage{};

    [[nodiscard]] size_t row_bytes() const { return size_t{size.width} * format.bytes; }
    [[nodiscard]] size_t bytes() const { return row_bytes() * size.height; }
};

/// Must not outlive its Device. Each copy names the resting state, so validation checks that it was left in it.
class Texture {
public:
    explicit Texture(const TextureDesc& desc) : desc_(desc) {}
    virtual ~Texture() = default;
    Texture(const Texture&) = delete;
    Texture& operator=(const Texture&) = delete;

    [[nodiscard]] const TextureDesc& desc() const { return desc_; }
    /// The VkImage, ID3D11Resource* or ID3D12Resource*.
    [[nodiscard]] virtual void* native() const = 0;
    /// Of a depth-stencil texture, these are the depth. Its stencil is filled with noise.
    void upload(std::span<const std::byte> texels);
    [[nodiscard]] virtual Texels download() = 0;

private:
    virtual void store(std::span<const std::byte> texels) = 0;

    TextureDesc desc_;
};

class Device {
public:
    Device() = default;
    virtual ~Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    [[nodiscard]] virtual Api api() const = 0;
    [[nodiscard]] virtual std::string name() const = 0;
    /// The VkDevice, ID3D11Device* or ID3D12Device*.
    [[nodiscard]] virtual void* native() const = 0;
    /// The VkPhysicalDevice or IDXGIAdapter*.
    [[nodiscard]] virtual void* native_gpu() const = 0;

    /// Whether this API has the format for a texture that shaders read.
    [[nodiscard]] bool has(const Format& format) const;
    [[nodiscard]] virtual std::unique_ptr<Texture> create_texture(const TextureDesc& desc) = 0;

    /// Gets the VkCommandBuffer, ID3D11DeviceContext* or ID3D12GraphicsCommandList*.
    using Recorder = std::function<void(void* commands)>;
    /// Fills new commands, with no barrier of ours, which wait for finish(). Direct3D 11 has only its one context.
    virtual void record(const Recorder& recorder) = 0;
    /// Submits what was recorded, in order. Every later call sees its results.
    virtual void finish() = 0;
    void run(const Recorder& recorder) {
        record(recorder);
        finish();
    }
};

[[nodiscard]] std::unique_ptr<Device> make_device(const DeviceOptions& options);

}  // namespace d4r::client
