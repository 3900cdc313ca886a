#pragma once

#include <array>

#include "ngx/vulkan.hpp"
#include "ngx_shim/requests.hpp"

namespace d4r::ngx::vulkan {

/// The images of one EvaluateFeature call, which are Vulkan views already and need only checking.
class Images final : public ImageSource {
public:
    [[nodiscard]] engine::ImageRegion image(const void* resource, Role role, const char* key) override;

private:
    struct Input {
        const Resource* resource = nullptr;
        const char* key = nullptr;
    };

    void check_output(const Resource& output) const;

    std::array<Input, role_count> inputs_;
};

}  // namespace d4r::ngx::vulkan
