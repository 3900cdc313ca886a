// Frames are recorded into the Vulkan command buffer behind the game's own command list.
#include "interop/d3d12/device.hpp"

#include "common/device_features.hpp"
#include "common/heap_rebinding.hpp"
#include "interop/d3d12/recording.hpp"
#include "interop/vulkan/gpu.hpp"

namespace d4r::interop::d3d12 {
namespace {

using d3d::ComPtr;
using vkd3d::InteropDevice1;

ComPtr<InteropDevice1> interop_of(ID3D12Device& device) {
    if (auto interop = d3d::query<InteropDevice1>(device, InteropDevice1::id)) return interop;
    throw Error(Fault::unsupported_device,
                d3d::query<IUnknown>(device, vkd3d::InteropDevice::id)
                    ? "this vkd3d-proton is too old to lend out its command buffers: d4r needs version 2.14 or later"
                    : "this Direct3D 12 device is not vkd3d-proton's, and d4r needs vkd3d-proton's Vulkan interop");
}

engine::BorrowedDevice vulkan_device_of(InteropDevice1& interop) {
    engine::BorrowedDevice handles;
    if (FAILED(interop.GetVulkanHandles(&handles.instance, &handles.physical_device, &handles.device))) {
        throw Error(Fault::platform, "vkd3d-proton did not give its Vulkan device");
    }
    return vulkan::connect(handles);
}

ComPtr<ID3D12GraphicsCommandList> usable_list(ID3D12GraphicsCommandList& given) {
    auto list = unwrap(given);
    if (!list) throw Error(Fault::invalid_argument, "the command list is not vkd3d-proton's");
    const D3D12_COMMAND_LIST_TYPE type = list->GetType();
    if (type != D3D12_COMMAND_LIST_TYPE_DIRECT && type != D3D12_COMMAND_LIST_TYPE_COMPUTE) {
        throw Error(Fault::invalid_argument, "the command list is neither a direct nor a compute list");
    }
    return list;
}

bool has_descriptor_heaps(InteropDevice1& interop) {
    const VkPhysicalDeviceFeatures2* enabled = nullptr;
    if (FAILED(interop.GetDeviceFeatures(&enabled))) return false;
    const auto* heaps = reinterpret_cast<const VkPhysicalDeviceDescriptorHeapFeaturesEXT*>(
        features::find_structure(enabled, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_FEATURES_EXT));
    return heaps && heaps->descriptorHeap;
}

class D3D12Loan final : public Loan {
public:
    D3D12Loan(std::shared_ptr<const engine::vk::Context> context, InteropDevice1& interop,
              heap_rebinding::Rebinder heaps, ID3D12GraphicsCommandList& list, const Frame& given)
        : list_(usable_list(list)), textures_(std::move(context), interop), heaps_(heaps) {
        read(given);
        states_.emplace(*list_.Get(), textures_.resources());
        commands = borrowed_.emplace(interop, *list_.Get(), textures_.resources()).handle();
    }
    ~D3D12Loan() override { heaps_.rebind(commands); }

private:
    engine::ImageRegion image(const Resource& resource, Role role) override { return textures_.add(resource, role); }

    ComPtr<ID3D12GraphicsCommandList> list_;
    Textures textures_;
    heap_rebinding::Rebinder heaps_;
    std::optional<UsableStates> states_;
    std::optional<BorrowedCommands> borrowed_;
};

class D3D12Device final : public Device {
public:
    explicit D3D12Device(ID3D12Device& device)
        : interop_(interop_of(device)),
          context_(std::make_shared<engine::vk::Context>(vulkan_device_of(*interop_.Get()))),
          heaps_(context_->borrowed().get_device_proc_addr, context_->device()),
          loses_heaps_(has_descriptor_heaps(*interop_.Get()) && !heaps_.works()) {}

    [[nodiscard]] const engine::BorrowedDevice& vulkan() const override { return context_->borrowed(); }

    [[nodiscard]] uint32_t enabled_features() const override {
        const VkPhysicalDeviceFeatures2* enabled = nullptr;
        if (FAILED(interop_->GetDeviceFeatures(&enabled))) return Device::enabled_features();
        // The list of extensions would mislead: without FP8 matrices, vkd3d-proton 3 enables it but not its feature.
        return Device::enabled_features() |
               features::enabled(enabled, VK_API_VERSION_1_3, [](const char*) { return true; });
    }

    std::unique_ptr<Loan> borrow(void* commands, const Frame& frame, VkExtent2D /*output*/) override {
        auto loan = std::make_unique<D3D12Loan>(context_, *interop_.Get(), heaps_,
                                                *static_cast<ID3D12GraphicsCommandList*>(commands), frame);
        if (loses_heaps_) {
            loan->warnings.emplace_back(
                "vkd3d-proton has VK_EXT_descriptor_heap on, so the game may draw with wrong descriptors after each "
                "frame of ours: switch d4r's layer on with D4R_LAYER=1, or take descriptor_heap out of VKD3D_CONFIG");
        }
        return loan;
    }

private:
    ComPtr<InteropDevice1> interop_;  ///< keeps the Vulkan device alive
    std::shared_ptr<const engine::vk::Context> context_;
    heap_rebinding::Rebinder heaps_;
    bool loses_heaps_;
};

}  // namespace

std::unique_ptr<Device> make_device(ID3D12Device& device) {
    return std::make_unique<D3D12Device>(device);
}

const void* identity(ID3D12Device& device) {
    const auto interop = d3d::query<InteropDevice1>(device, InteropDevice1::id);
    return interop ? static_cast<const void*>(interop.Get()) : &device;
}

const void* identity(ID3D12GraphicsCommandList& commands) {
    const auto list = unwrap(commands);
    ComPtr<InteropDevice1> interop;
    if (list) list->GetDevice(InteropDevice1::id, reinterpret_cast<void**>(interop.GetAddressOf()));
    return interop.Get();
}

}  // namespace d4r::interop::d3d12
