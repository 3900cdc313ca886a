// A backend, with the facts about the GPU that its shaders are specialised for.
#pragma once

#include "engine/engine.hpp"

namespace d4r::engine {

struct Target {
    Backend backend = Backend::fp32;
    uint32_t subgroup_size = 0;  ///< for PipelineDesc; never 0 on coopmat, and 0 where it cannot be required
    uint32_t matrix_size = 0;    ///< coopmat: M, N and K of f16 products, with f16 or f32 accumulators

    bool operator==(const Target&) const = default;
};

/// Throws if the backend needs something that is not enabled.
[[nodiscard]] Target make_target(const BorrowedDevice& device, const EnabledFeatures& enabled, Backend backend);

[[nodiscard]] std::string_view backend_name(Backend backend);

}  // namespace d4r::engine
