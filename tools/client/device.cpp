#include "tools/client/device.hpp"

#include <algorithm>
#include <cctype>

#include "tools/client/error.hpp"
#include "tools/client/vulkan_device.hpp"
#ifdef _WIN32
#include "tools/client/d3d11_device.hpp"
#include "tools/client/d3d12_device.hpp"
#endif

namespace d4r::client {

std::string_view name(Api api) {
    switch (api) {
    case Api::vulkan: return "vulkan";
    case Api::d3d11: return "d3d11";
    case Api::d3d12: return "d3d12";
    }
    return "unknown";
}

bool device_matches(std::string_view wanted, size_t index, std::string_view name) {
    if (wanted.empty()) return true;
    // Longer numbers are models, as in "7900".
    if (wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string_view::npos) {
        return wanted == std::to_string(index);
    }
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    return !std::ranges::search(name, wanted, {}, lower, lower).empty();
}

void Texture::upload(std::span<const std::byte> texels) {
    if (texels.size() != desc_.bytes()) throw Error("the image does not have the size of its texture");
    store(texels);
}

bool Device::has(const Format& format) const {
    const bool is_typeless = format.vulkan == VK_FORMAT_UNDEFINED;
    if (api() == Api::vulkan) return !is_typeless;
    // Direct3D 11 lets shaders read only those depth buffers that are typeless.
    return format.dxgi != 0 && (api() == Api::d3d12 || format.kind == Format::Kind::colour || is_typeless);
}

std::unique_ptr<Device> make_device(const DeviceOptions& options) {
    switch (options.api) {
    case Api::vulkan: return std::make_unique<VulkanDevice>(options);
#ifdef _WIN32
    case Api::d3d11: return std::make_unique<D3D11Device>(options);
    case Api::d3d12: return std::make_unique<D3D12Device>(options);
#endif
    default: throw Error("this build cannot use " + std::string(name(options.api)));
    }
}

}  // namespace d4r::client
