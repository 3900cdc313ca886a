#include "ngx_shim/d3d12/recording.hpp"

#include <span>
#include <utility>

#include "ngx_shim/failure.hpp"

namespace d4r::ngx::d3d12 {
namespace {

using Role = ImageSource::Role;

/// vkd3d-proton leaves a new image without a layout until a D3D12 command names it, and an output may meet us first.
/// A UAV barrier names a resource without knowing its state, and vkd3d-proton takes one for any texture.
void announce(ID3D12GraphicsCommandList& list, const Textures::Resources& resources) {
    std::array<D3D12_RESOURCE_BARRIER, ImageSource::role_count> barriers{};
    UINT count = 0;
    for (ID3D12Resource* resource : resources) {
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

ReadableInputs::ReadableInputs(ID3D12GraphicsCommandList& list, const Textures::Resources& resources,
                               InputStates states)
    : list_(list) {
    if (states == InputStates::as_documented) return;
    // Only a direct list can hold a render target.
    if (list.GetType() == D3D12_COMMAND_LIST_TYPE_DIRECT) {
        add(resources[static_cast<size_t>(Role::colour)], D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET,
            D3D12_RESOURCE_STATE_RENDER_TARGET);
    }
    add(resources[static_cast<size_t>(Role::motion)], D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS,
        D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    if (count_ != 0) list_.ResourceBarrier(count_, transitions_.data());
}

ReadableInputs::~ReadableInputs() {
    for (D3D12_RESOURCE_BARRIER& barrier : std::span(transitions_.data(), count_)) {
        std::swap(barrier.Transition.StateBefore, barrier.Transition.StateAfter);
    }
    if (count_ != 0) list_.ResourceBarrier(count_, transitions_.data());
}

// A texture that was created without the flag cannot be in the state, whatever its engine usually does.
void ReadableInputs::add(ID3D12Resource* resource, D3D12_RESOURCE_FLAGS needed, D3D12_RESOURCE_STATES state) {
    if ((resource->GetDesc().Flags & needed) == 0) return;
    D3D12_RESOURCE_BARRIER& barrier = transitions_.at(count_++);
    barrier.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION;
    barrier.Transition = {.pResource = resource,
                          .Subresource = 0,
                          .StateBefore = state,
                          .StateAfter = D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE};
}

BorrowedCommands::BorrowedCommands(vkd3d::InteropDevice1& interop, ID3D12GraphicsCommandList& list,
                                   const Textures::Resources& resources)
    : interop_(interop), list_(list) {
    announce(list, resources);
    if (FAILED(interop.BeginVkCommandBufferInterop(&list, &handle_))) {
        throw Failure(Result::platform_error, "vkd3d-proton did not lend out the command list's Vulkan command buffer");
    }
}

BorrowedCommands::~BorrowedCommands() {
    interop_.EndVkCommandBufferInterop(&list_);
}

}  // namespace d4r::ngx::d3d12
