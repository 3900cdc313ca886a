#pragma once

#include <array>
#include <memory>

#include "engine/base/context.hpp"
#include "ngx_shim/d3d12/vkd3d.hpp"
#include "ngx_shim/requests.hpp"

namespace d4r::ngx::d3d12 {

/// The textures of one EvaluateFeature call.
///
/// Each view is stored in its resource as private data, and so lives exactly as long as the resource, which the game
/// must keep until the GPU has run the frame. That needs no fence, and holds none of the game's memory back.
class Textures final : public ImageSource {
public:
    /// The views share `context`, because they may outlive Shutdown.
    Textures(std::shared_ptr<const engine::vk::Context> context, vkd3d::InteropDevice1& interop)
        : context_(std::move(context)), interop_(interop) {}

    [[nodiscard]] engine::ImageRegion image(const void* resource, Role role, const char* key) override;

    /// By role; null where the frame has none.
    using Resources = std::array<ID3D12Resource*, role_count>;
    [[nodiscard]] const Resources& resources() const { return resources_; }

private:
    [[nodiscard]] engine::ImageRegion stored_view(ID3D12Resource& resource, Role role, const char* key) const;

    std::shared_ptr<const engine::vk::Context> context_;
    vkd3d::InteropDevice1& interop_;
    Resources resources_{};
};

}  // namespace d4r::ngx::d3d12
