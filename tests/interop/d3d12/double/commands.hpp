#pragma once

#include <vector>

#include "resource.hpp"

namespace d4r::test::vkd3d {

/// Recorded once. Lists must run in the order in which they were recorded.
class List final : public Object<List, ID3D12GraphicsCommandList, IID_ID3D12GraphicsCommandList> {
public:
    List(Device& device, D3D12_COMMAND_LIST_TYPE type);
    static void fill_table(Table& table);
    void* find_interface(REFIID id);  // NOLINT(bugprone-derived-method-shadowing-base-method): see Object
    /// False for someone else's wrapper around a list.
    [[nodiscard]] static bool is_own(const ID3D12GraphicsCommandList& list);

    [[nodiscard]] VkCommandBuffer begin_interop();
    void end_interop();
    void submit();

private:
    HRESULT get_device(REFIID id, void** device);
    D3D12_COMMAND_LIST_TYPE get_type();
    HRESULT close();
    void barrier(UINT count, const D3D12_RESOURCE_BARRIER* barriers);
    void copy(const D3D12_TEXTURE_COPY_LOCATION* to, UINT, UINT, UINT, const D3D12_TEXTURE_COPY_LOCATION* from,
              const D3D12_BOX*);

    [[nodiscard]] VkCommandBuffer commands() const;
    Resource& use(ID3D12Resource* resource);

    Reference<Device> device_;
    D3D12_COMMAND_LIST_TYPE type_;
    client::VulkanOwned<VkCommandPool> pool_;
    VkCommandBuffer commands_ = VK_NULL_HANDLE;
    bool lent_ = false;
    std::vector<Resource*> used_;
};

/// Its queue has always finished the work that it signals.
class Fence final : public Object<Fence, ID3D12Fence, IID_ID3D12Fence> {
public:
    explicit Fence(UINT64 value) : value_(value) {}
    static void fill_table(Table& table);

    void reach(UINT64 value) { value_ = value; }

private:
    HRESULT wait(UINT64 value, HANDLE event);

    UINT64 value_;
};

class Queue final : public Object<Queue, ID3D12CommandQueue, IID_ID3D12CommandQueue> {
public:
    explicit Queue(Device& device) : device_(share(device)) {}
    static void fill_table(Table& table);

private:
    void execute(UINT count, ID3D12CommandList* const* lists);
    HRESULT signal(ID3D12Fence* fence, UINT64 value);

    Reference<Device> device_;
};

}  // namespace d4r::test::vkd3d
