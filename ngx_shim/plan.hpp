// Decides how a requested feature will run.
#pragma once

#include <string>

#include "engine/engine.hpp"
#include "ngx_shim/requests.hpp"

namespace d4r::ngx {

struct Plan {
    Preset preset = Preset::automatic;
    Backend backend = Backend::automatic;
    engine::UpscalerDesc upscaler;
    std::string summary;  ///< the choices and their reasons, for the log
};

/// Throws when the request names a backend that the device cannot run.
[[nodiscard]] Plan make_plan(const CreateRequest& request, const engine::BorrowedDevice& device);

}  // namespace d4r::ngx
