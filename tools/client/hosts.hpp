#pragma once

#include <memory>
#include <string_view>

#include "tools/client/host.hpp"

namespace d4r::client {

#ifdef _WIN32
inline constexpr Api all_apis[] = {Api::vulkan, Api::d3d11, Api::d3d12};
#else
inline constexpr Api all_apis[] = {Api::vulkan};
#endif

[[nodiscard]] std::string_view name(Api api);

/// The host for `options.api`.
[[nodiscard]] std::unique_ptr<Host> make_host(const HostOptions& options);

}  // namespace d4r::client
