#include "commands.hpp"

namespace d4r::test::vkd3d {
namespace {

constexpr GUID list_extension_id{0x77a86b09, 0x2bea, 0x4801, {0xb8, 0x9a, 0x37, 0x64, 0x8e, 0x10, 0x4a, 0xf1}};

}  // namespace

List::List(Device& device, D3D12_COMMAND_LIST_TYPE type) : device_(share(device)), type_(type) {
    const client::VulkanDevice& vulkan = device.vulkan();
    const VolkDeviceTable& vk = vulkan.vk();
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = vulkan.queue_family()};
    pool_ = vulkan.create(vk.vkCreateCommandPool, vk.vkDestroyCommandPool, pool, "create a command pool");
    const VkCommandBufferAllocateInfo one{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_.get(), .commandBufferCount = 1};
    client::check(vk.vkAllocateCommandBuffers(vulkan.handle(), &one, &commands_), "allocate a command buffer");
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    client::check(vk.vkBeginCommandBuffer(commands_, &begin), "begin a command buffer");
}

void List::fill_table(Table& table) {
    fill<&List::get_device>(table.GetDevice);
    fill<&List::get_type>(table.GetType);
    fill<&List::close>(table.Close);
    fill<&List::barrier>(table.ResourceBarrier);
    fill<&List::copy>(table.CopyTextureRegion);
}

void* List::find_interface(REFIID id) {
    return Object::find_interface(id == list_extension_id ? IID_IUnknown : id);
}

bool List::is_own(const ID3D12GraphicsCommandList& list) {
    return list.lpVtbl->QueryInterface == Thunk<&Object::query>::call<ID3D12GraphicsCommandList>;
}

VkCommandBuffer List::commands() const {
    if (lent_) misuse("a list is used while its command buffer is lent out");
    return commands_;
}

VkCommandBuffer List::begin_interop() {
    VkCommandBuffer buffer = commands();
    lent_ = true;
    return buffer;
}

void List::end_interop() {
    if (!std::exchange(lent_, false)) misuse("interop ends without having begun");
}

HRESULT List::get_device(REFIID id, void** device) {
    return device_->query(id, device);
}

D3D12_COMMAND_LIST_TYPE List::get_type() {
    return type_;
}

HRESULT List::close() {
    const VolkDeviceTable& vk = device_->vulkan().vk();
    const VkMemoryBarrier readback{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                   VK_ACCESS_HOST_READ_BIT};
    vk.vkCmdPipelineBarrier(commands(), VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &readback, 0,
                            nullptr, 0, nullptr);
    client::check(vk.vkEndCommandBuffer(commands()), "end a command buffer");
    return S_OK;
}

Resource& List::use(ID3D12Resource* resource) {
    return *used_.emplace_back(static_cast<Resource*>(resource));
}

// A UAV barrier orders nothing here, so that validation checks the library's own barriers.
void List::barrier(UINT count, const D3D12_RESOURCE_BARRIER* barriers) {
    for (const D3D12_RESOURCE_BARRIER& barrier : std::span(barriers, count)) {
        if (barrier.Type == D3D12_RESOURCE_BARRIER_TYPE_UAV) {
            use(barrier.UAV.pResource);
        } else {
            const D3D12_RESOURCE_TRANSITION_BARRIER& change = barrier.Transition;
            use(change.pResource).transition(commands(), change.StateBefore, change.StateAfter);
        }
    }
}

void List::copy(const D3D12_TEXTURE_COPY_LOCATION* to, UINT, UINT, UINT, const D3D12_TEXTURE_COPY_LOCATION* from,
                const D3D12_BOX*) {
    const VolkDeviceTable& vk = device_->vulkan().vk();
    const Resource& target = use(to->pResource);
    const Resource& source = use(from->pResource);
    if (target.image()) {
        const VkBufferImageCopy region = target.region(to->SubresourceIndex, from->PlacedFootprint);
        vk.vkCmdCopyBufferToImage(commands(), source.buffer(), target.image(), VK_IMAGE_LAYOUT_GENERAL, 1, &region);
    } else {
        const VkBufferImageCopy region = source.region(from->SubresourceIndex, to->PlacedFootprint);
        vk.vkCmdCopyImageToBuffer(commands(), source.image(), VK_IMAGE_LAYOUT_GENERAL, target.buffer(), 1, &region);
    }
}

void List::submit() {
    for (Resource* resource : used_) resource->initialise_once();
    const VkSubmitInfo work{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
    const client::VulkanDevice& vulkan = device_->vulkan();
    client::check(vulkan.vk().vkQueueSubmit(vulkan.queue(), 1, &work, VK_NULL_HANDLE), "submit a list");
}

void Fence::fill_table(Table& table) {
    fill<&Fence::wait>(table.SetEventOnCompletion);
}

HRESULT Fence::wait(UINT64 value, HANDLE event) {
    if (event || value > value_) misuse("only a blocking wait for a signalled value is implemented");
    return S_OK;
}

void Queue::fill_table(Table& table) {
    fill<&Queue::execute>(table.ExecuteCommandLists);
    fill<&Queue::signal>(table.Signal);
}

void Queue::execute(UINT count, ID3D12CommandList* const* lists) {
    for (ID3D12CommandList* list : std::span(lists, count)) {
        static_cast<List*>(reinterpret_cast<ID3D12GraphicsCommandList*>(list))->submit();
    }
}

HRESULT Queue::signal(ID3D12Fence* fence, UINT64 value) {
    const client::VulkanDevice& vulkan = device_->vulkan();
    client::check(vulkan.vk().vkQueueWaitIdle(vulkan.queue()), "wait for the queue");
    static_cast<Fence*>(fence)->reach(value);
    return S_OK;
}

}  // namespace d4r::test::vkd3d
