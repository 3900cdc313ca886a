#include "device.hpp"

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "commands.hpp"
#include "resource.hpp"

namespace d4r::test::vkd3d {
namespace {

constexpr GUID interop_id{0x39da4e09, 0xbd1c, 0x4198, {0x9f, 0xae, 0x86, 0xbb, 0xe3, 0xbe, 0x41, 0xfd}};
constexpr GUID interop1_id{0x902d8115, 0x59eb, 0x4406, {0x95, 0x18, 0xfe, 0x00, 0xf9, 0x91, 0xee, 0x65}};

/// What vkd3d-proton 2.14 enables, of the features that d4r can use.
constexpr uint32_t wanted_features = ngx::device_feature::all & ~ngx::device_feature::cooperative_matrix;

class Allocator final : public Object<Allocator, ID3D12CommandAllocator, IID_ID3D12CommandAllocator> {
public:
    static void fill_table(Table&) {}
};

}  // namespace

void misuse(std::string_view what) {
    std::fprintf(stderr, "d3d12 double: %.*s\n", static_cast<int>(what.size()), what.data());
    std::_Exit(EXIT_FAILURE);
}

void unimplemented() {
    misuse("this method is not implemented");
}

Device::Device()
    : vulkan_({.features = wanted_features, .robust = true}),
      features_(vkGetInstanceProcAddr, vulkan_.instance(), vulkan_.gpu(), wanted_features) {
    // vulkan-1.dll forwards to a DLL of Wine's without keeping it loaded, and DXVK frees that one with its adapter.
    HMODULE loader = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       reinterpret_cast<LPCWSTR>(vkGetInstanceProcAddr), &loader);
    const char* config = std::getenv("VKD3D_CONFIG");
    heaps_.descriptorHeap = config && std::string_view(config) == "descriptor_heap";
}

const VkPhysicalDeviceFeatures2& Device::enabled_features() {
    VkPhysicalDeviceFeatures2& chain = features_.chain();
    heaps_.pNext = std::exchange(chain.pNext, &heaps_);
    return chain;
}

void Device::fill_table(Table& table) {
    fill<&Device::create_queue>(table.CreateCommandQueue);
    fill<&Device::create_allocator>(table.CreateCommandAllocator);
    fill<&Device::create_list>(table.CreateCommandList);
    fill<&Device::create_fence>(table.CreateFence);
    fill<&Device::create_resource>(table.CreateCommittedResource);
}

void* Device::find_interface(REFIID id) {
    return id == interop_id || id == interop1_id ? &interop_ : Object::find_interface(id);
}

HRESULT Device::create_queue(const D3D12_COMMAND_QUEUE_DESC*, REFIID id, void** made) {
    return Queue::create(id, made, *this);
}

HRESULT Device::create_allocator(D3D12_COMMAND_LIST_TYPE, REFIID id, void** made) {
    return Allocator::create(id, made);
}

HRESULT Device::create_list(UINT, D3D12_COMMAND_LIST_TYPE type, ID3D12CommandAllocator*, ID3D12PipelineState*,
                            REFIID id, void** made) {
    return List::create(id, made, *this, type);
}

HRESULT Device::create_fence(UINT64 value, D3D12_FENCE_FLAGS, REFIID id, void** made) {
    return Fence::create(id, made, value);
}

HRESULT Device::create_resource(const D3D12_HEAP_PROPERTIES*, D3D12_HEAP_FLAGS, const D3D12_RESOURCE_DESC* desc,
                                D3D12_RESOURCE_STATES state, const D3D12_CLEAR_VALUE*, REFIID id, void** made) {
    return Resource::create(id, made, *this, *desc, state);
}

void* const* Device::interop_table() {
    static const auto table = [] {
        std::array<void*, 18> slots{};
        slots.fill(reinterpret_cast<void*>(unimplemented));
        const auto set = [&](size_t slot, auto function) { slots.at(slot) = reinterpret_cast<void*>(+function); };
        set(0, [](Interop* self, REFIID id, void** found) { return self->device->query(id, found); });
        set(1, [](Interop* self) { return self->device->add_reference(); });
        set(2, [](Interop* self) { return self->device->release(); });
        set(6, [](Interop* self, const VkPhysicalDeviceFeatures2** features) {
            *features = &self->device->enabled_features();
            return S_OK;
        });
        set(7, [](Interop* self, VkInstance* instance, VkPhysicalDevice* gpu, VkDevice* device) {
            *instance = self->device->vulkan().instance();
            *gpu = self->device->vulkan().gpu();
            *device = self->device->vulkan().handle();
            return S_OK;
        });
        set(9, [](Interop*, Resource* resource, D3D12_RESOURCE_STATES state, VkImageLayout* layout) {
            *layout = resource->layout(state);
        });
        set(13, [](Interop*, Resource* resource, UINT64* handle, UINT64* offset, VkFormat* format) {
            *handle = resource->image() ? std::bit_cast<UINT64>(resource->image())
                                        : std::bit_cast<UINT64>(resource->buffer());
            *offset = 0;
            *format = resource->format();
            return S_OK;
        });
        set(16, [](Interop*, ID3D12GraphicsCommandList* list, VkCommandBuffer* commands) {
            if (!List::is_own(*list)) return E_INVALIDARG;
            *commands = static_cast<List*>(list)->begin_interop();
            return S_OK;
        });
        set(17, [](Interop*, List* list) {
            list->end_interop();
            return S_OK;
        });
        return slots;
    }();
    return table.data();
}

}  // namespace d4r::test::vkd3d

// Exported by d3d12.def.
HRESULT WINAPI D3D12CreateDevice(IUnknown*, D3D_FEATURE_LEVEL, REFIID iid, void** device) {
    return d4r::test::vkd3d::Device::create(iid, device);
}
