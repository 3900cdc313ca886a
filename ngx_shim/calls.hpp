// The bodies of the exports that are the same on every graphics API. None throws.
#pragma once

#include <functional>

#include "ngx/parameters.hpp"
#include "runtime/runtime.hpp"

namespace d4r::ngx::calls {

using runtime::Api;
using runtime::DeviceKey;

/// `add` gives the device to the runtime. It is called only for one that is not null.
Result init(const void* device, uint32_t version, const CommonInfo* info, const std::function<void()>& add);
Result shutdown(DeviceKey key);

Result get_parameters(Api api, Parameters** parameters);
Result get_capability_parameters(Api api, Parameters** parameters);
Result allocate_parameters(Parameters** parameters);
Result destroy_parameters(Parameters* parameters);

Result get_scratch_buffer_size(Feature feature, size_t* bytes);
Result create_feature(DeviceKey key, Feature feature, Parameters* parameters, Handle** handle);
/// `describe` completes the frame's resources, as this API's hosts hand them over.
Result evaluate_feature(Api api, void* commands, const Handle* handle, const Parameters* parameters,
                        const std::function<void(interop::Frame&)>& describe);
Result release_feature(const Handle* handle);

}  // namespace d4r::ngx::calls
