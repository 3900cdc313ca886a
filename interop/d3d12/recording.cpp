#include "interop/d3d12/recording.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace d4r::interop::d3d12 {
namespace {

/// vkd3d-proton leaves a new image without a layout until a D3D12 command names it, and an output may meet us first.
/// A UAV barrier names a resource without knowing its state, and vkd3d-proton takes one for any texture.
void announce(ID3D12GraphicsCommandList& list, const Textures::Resources& resources) {
    std::array<D3D12_RESOURCE_BARRIER, role_count> barriers{};
    UINT count = 0;
    for (const auto& [resource, state] : resources) {
        if (!resource) continue;
        D3D12_RESOURCE_BARRIER& barrier = barriers.at(count++);
        barrier.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV;
        barrier.UAV.pResource = resource;
    }
    list.ResourceBarrier(count, barriers.data());
}

}  // namespace

d3d::ComPtr<ID3D12GraphicsCommandList> unwrap(ID3D12GraphicsCommandList& list) {
    // A wrapper passes on a query for an interface that it does not know, so the answer is the real list's.
    const auto extension = d3d::query<IUnknown>(list, vkd3d::list_extension_id);
    return extension ? d3d::query<ID3D12GraphicsCommandList>(*extension.Get()) : nullptr;
}

UsableStates::UsableStates(ID3D12GraphicsCommandList& list, const Textures::Resources& resources) : list_(list) {
    for (auto used = resources.begin(); used != resources.end(); ++used) {
        const bool is_output = used - resources.begin() == static_cast<int>(Role::output);
        const D3D12_RESOURCE_STATES wanted =
            is_output ? D3D12_RESOURCE_STATE_UNORDERED_ACCESS : D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
        const bool is_repeat =
            std::ranges::count(resources.begin(), used, used->texture, &Textures::Used::texture) != 0;
        if (!used->texture || is_repeat || (used->state & wanted) != 0) continue;
        D3D12_RESOURCE_BARRIER& barrier = transitions_.at(count_++);
        barrier.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION;
        barrier.Transition = {
            .pResource = used->texture, .Subresource = 0, .StateBefore = used->state, .StateAfter = wanted};
    }
    if (count_ != 0) list_.ResourceBarrier(count_, transitions_.data());
}

UsableStates::~UsableStates() {
    for (D3D12_RESOURCE_BARRIER& barrier : std::span(transitions_.data(), count_)) {
        std::swap(barrier.Transition.StateBefore, barrier.Transition.StateAfter);
    }
    if (count_ != 0) list_.ResourceBarrier(count_, transitions_.data());
}

BorrowedCommands::BorrowedCommands(vkd3d::InteropDevice1& interop, ID3D12GraphicsCommandList& list,
                                   const Textures::Resources& resources)
    : interop_(interop), list_(list) {
    announce(list, resources);
    if (FAILED(interop.BeginVkCommandBufferInterop(&list, &handle_))) {
        throw Error(Fault::platform, "vkd3d-proton did not lend out the command list's Vulkan command buffer");
    }
}

BorrowedCommands::~BorrowedCommands() {
    interop_.EndVkCommandBufferInterop(&list_);
}

}  // namespace d4r::interop::d3d12
