// Decides how a requested feature will run.
#pragma once

#include <string>

#include "engine/engine.hpp"
#include "ngx_shim/requests.hpp"
#include "ngx_shim/settings/settings.hpp"

namespace d4r::ngx {

struct Plan {
    Preset preset = Preset::automatic;
    Backend backend = Backend::automatic;
    engine::UpscalerDesc upscaler;
    std::string summary;  ///< the choices and their reasons, for the log
    bool lacks_features = false;
};

/// The model that the settings name, if any. A bad file gets a warning with the reason, and counts as none.
[[nodiscard]] std::shared_ptr<const engine::Model> load_user_model(const Settings& settings);

/// The request's own preset and backend go before the player's. Throws when the request names a backend that the device
/// cannot run. It may be called under a lock.
[[nodiscard]] Plan make_plan(const CreateRequest& request, const engine::BorrowedDevice& device,
                             const Settings& settings = {}, std::shared_ptr<const engine::Model> model = nullptr);

}  // namespace d4r::ngx
