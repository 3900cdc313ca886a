// Our turn in the game's command list.
#pragma once

#include <array>

#include "interop/d3d/com.hpp"
#include "interop/d3d12/textures.hpp"

namespace d4r::interop::d3d12 {

/// vkd3d-proton's own list, also when the game holds an overlay's wrapper around it. Null for any other list.
[[nodiscard]] d3d::ComPtr<ID3D12GraphicsCommandList> unwrap(ID3D12GraphicsCommandList& list);

/// While this lives, the inputs are shader resources and the output has unordered access. Then they are as they came.
class UsableStates {
public:
    UsableStates(ID3D12GraphicsCommandList& list, const Textures::Resources& resources);
    ~UsableStates();
    UsableStates(const UsableStates&) = delete;
    UsableStates& operator=(const UsableStates&) = delete;

private:
    ID3D12GraphicsCommandList& list_;
    std::array<D3D12_RESOURCE_BARRIER, role_count> transitions_{};
    UINT count_ = 0;
};

/// The Vulkan command buffer behind a list, during which no D3D12 command may be recorded.
class BorrowedCommands {
public:
    BorrowedCommands(vkd3d::InteropDevice1& interop, ID3D12GraphicsCommandList& list,
                     const Textures::Resources& resources);
    ~BorrowedCommands();
    BorrowedCommands(const BorrowedCommands&) = delete;
    BorrowedCommands& operator=(const BorrowedCommands&) = delete;

    [[nodiscard]] VkCommandBuffer handle() const { return handle_; }

private:
    vkd3d::InteropDevice1& interop_;
    ID3D12GraphicsCommandList& list_;
    VkCommandBuffer handle_ = VK_NULL_HANDLE;
};

}  // namespace d4r::interop::d3d12
