// The part of a game that depends on its graphics API: a device with NGX initialised on it. Failures throw Error.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/client/image.hpp"
#include "tools/client/texels.hpp"
#include "ngx/extension.hpp"
#include "ngx/parameters.hpp"

namespace d4r::client {

enum class Api : uint8_t { vulkan, d3d11, d3d12 };

struct HostOptions {
    Api api = Api::vulkan;
    std::filesystem::path library;  ///< empty: find_library()
    std::string device;             ///< an index or part of a name; empty: the most capable kind of device
    uint32_t device_features = ngx::device_feature::all;  ///< to enable where the GPU has them
    bool robust = false;                                  ///< robust buffer and image access, as vkd3d-proton asks for
    std::vector<const char*> vulkan_extensions;           ///< further device extensions
    bool echo_log = false;
    bool initialise_ngx = true;  ///< else Init and Shutdown are the caller's to call
};

/// Whether HostOptions::device names this GPU.
[[nodiscard]] bool device_matches(std::string_view wanted, size_t index, std::string_view name);

struct TextureDesc {
    enum class Role : uint8_t { input, output };
    Size size;
    Format format = Format::rgba16f;
    Role role = Role::input;
};

/// Starts as zeros and, between calls, rests in the state that NGX expects for its role. Must not outlive its Host.
class Texture {
public:
    virtual ~Texture() = default;

    /// The value for one of NGX's resource keys.
    [[nodiscard]] virtual void* resource() = 0;
    virtual void upload(std::span<const std::byte> texels) = 0;
    [[nodiscard]] virtual Texels download() = 0;
};

using OwnedParameters = std::unique_ptr<ngx::Parameters, std::function<void(ngx::Parameters*)>>;
using OwnedFeature = std::unique_ptr<ngx::Handle, std::function<void(ngx::Handle*)>>;

/// Every call, those of its textures too, sees the results of those before it. Outlives all that it hands out.
class Host {
public:
    virtual ~Host() = default;

    [[nodiscard]] virtual std::string device_name() const = 0;
    [[nodiscard]] virtual std::unique_ptr<Texture> create_texture(const TextureDesc& desc) = 0;

    /// A new object that holds the capabilities, and serves for creating and evaluating too.
    [[nodiscard]] virtual OwnedParameters create_parameters() = 0;
    [[nodiscard]] virtual OwnedFeature create_feature(ngx::Parameters& parameters) = 0;
    virtual void evaluate(const ngx::Handle& feature, const ngx::Parameters& parameters) = 0;

    // For callers that make NGX calls of their own.
    /// The VkDevice, ID3D11Device* or ID3D12Device*.
    [[nodiscard]] virtual void* native_device() const = 0;
    /// Gives `record` the command buffer, context or command list, and then runs what it recorded.
    virtual void run(const std::function<void(void* commands)>& record) = 0;
};

}  // namespace d4r::client
