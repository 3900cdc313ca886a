// Our turn in the game's command list.
#pragma once

#include <array>

#include "ngx_shim/d3d/com.hpp"
#include "ngx_shim/d3d12/textures.hpp"

namespace d4r::ngx::d3d12 {

/// The states in which a game really hands over its textures.
enum class InputStates : uint8_t {
    as_documented,  ///< every input is a non-pixel shader resource
    unreal,         ///< colour is still a render target, and motion an unordered access view
};

/// vkd3d-proton's own list, also when the game holds an overlay's wrapper around it. Null for any other list.
[[nodiscard]] d3d::ComPtr<ID3D12GraphicsCommandList> unwrap(ID3D12GraphicsCommandList& list);

/// While this lives, the inputs are shader resources. Afterwards they are as they came.
class ReadableInputs {
public:
    ReadableInputs(ID3D12GraphicsCommandList& list, const Textures::Resources& resources, InputStates states);
    ~ReadableInputs();
    ReadableInputs(const ReadableInputs&) = delete;
    ReadableInputs& operator=(const ReadableInputs&) = delete;

private:
    void add(ID3D12Resource* resource, D3D12_RESOURCE_FLAGS needed, D3D12_RESOURCE_STATES state);

    ID3D12GraphicsCommandList& list_;
    std::array<D3D12_RESOURCE_BARRIER, 2> transitions_{};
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

}  // namespace d4r::ngx::d3d12
