// The bodies of the exports that are the same on every graphics API. None throws.
#pragma once

#include <functional>

#include "ngx/parameters.hpp"
#include "ngx_shim/runtime.hpp"

namespace d4r::ngx::calls {

/// `connect` is the front's part: it checks the host's device and gives the Vulkan device behind it, or throws.
Result init(DeviceKey key, uint32_t version, const CommonInfo* info,
            const std::function<engine::BorrowedDevice()>& connect);
Result shutdown(DeviceKey key);

Result get_parameters(Api api, Parameters** parameters);
Result get_capability_parameters(Api api, Parameters** parameters);
Result allocate_parameters(Parameters** parameters);
Result destroy_parameters(Parameters* parameters);

Result get_scratch_buffer_size(Feature feature, size_t* bytes);
Result create_feature(DeviceKey key, Feature feature, Parameters* parameters, Handle** handle);
Result release_feature(const Handle* handle);

}  // namespace d4r::ngx::calls
