#pragma once

#include <array>
#include <memory>

#include "engine/base/context.hpp"
#include "interop/d3d12/vkd3d.hpp"
#include "interop/device.hpp"

namespace d4r::interop::d3d12 {

/// The textures of one frame.
///
/// Each view is stored in its resource as private data, and so lives exactly as long as the resource, which the game
/// must keep until the GPU has run the frame. That needs no fence, and holds none of the game's memory back.
class Textures {
public:
    /// The views share `context`, because they may outlive the Device.
    Textures(std::shared_ptr<const engine::vk::Context> context, vkd3d::InteropDevice1& interop)
        : context_(std::move(context)), interop_(interop) {}

    [[nodiscard]] engine::ImageRegion add(const Resource& resource, Role role);

    struct Used {
        ID3D12Resource* texture = nullptr;  ///< null where the frame has none
        D3D12_RESOURCE_STATES state{};      ///< that it comes in
    };
    using Resources = std::array<Used, role_count>;  ///< by role
    [[nodiscard]] const Resources& resources() const { return resources_; }

private:
    [[nodiscard]] engine::ImageRegion stored_view(ID3D12Resource& resource, Role role, const char* key) const;

    std::shared_ptr<const engine::vk::Context> context_;
    vkd3d::InteropDevice1& interop_;
    Resources resources_{};
};

}  // namespace d4r::interop::d3d12
