#include "tools/client/hosts.hpp"

#include <fmt/format.h>

#include "tools/client/error.hpp"
#include "tools/client/vulkan_host.hpp"
#ifdef _WIN32
#include "tools/client/d3d11_host.hpp"
#include "tools/client/d3d12_host.hpp"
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

std::unique_ptr<Host> make_host(const HostOptions& options) {
    switch (options.api) {
    case Api::vulkan: return std::make_unique<VulkanHost>(options);
#ifdef _WIN32
    case Api::d3d11: return std::make_unique<D3D11Host>(options);
    case Api::d3d12: return std::make_unique<D3D12Host>(options);
#endif
    default: throw Error(fmt::format("this build cannot use {}", name(options.api)));
    }
}

}  // namespace d4r::client
