#include "interop/d3d12/textures.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <string>

#include "interop/d3d/com.hpp"
#include "interop/d3d/views.hpp"

namespace d4r::interop::d3d12 {
namespace {

/// A texture's view for one role, as a COM object that the texture can own.
class StoredView final : public IUnknown {
public:
    StoredView(std::shared_ptr<const engine::vk::Context> context, const d3d::Texture& texture, Role role,
               const char* key)
        : context_(std::move(context)), views_(*context_), region_(views_.add(texture, role, key)) {}

    [[nodiscard]] const engine::ImageRegion& region() const { return region_; }

    HRESULT QueryInterface(REFIID id, void** found) override {
        *found = id == __uuidof(IUnknown) ? this : nullptr;
        if (!*found) return E_NOINTERFACE;
        AddRef();
        return S_OK;
    }
    ULONG AddRef() override { return ++references_; }
    ULONG Release() override {
        const ULONG left = --references_;
        if (left == 0) delete this;
        return left;
    }

private:
    std::atomic<ULONG> references_ = 0;
    std::shared_ptr<const engine::vk::Context> context_;
    d3d::FrameViews views_;
    engine::ImageRegion region_;
};

/// Holds an address in this DLL, so that another copy of d4r in the process never finds our objects.
GUID storage_name(Role role) {
    GUID name{0x6d1f40b7, 0xd4a0, static_cast<uint16_t>(role), {}};
    const auto this_library = reinterpret_cast<uintptr_t>(&storage_name);
    std::memcpy(name.Data4, &this_library, sizeof this_library);
    return name;
}

d3d::Texture describe(vkd3d::InteropDevice1& interop, ID3D12Resource& resource, const char* key) {
    const D3D12_RESOURCE_DESC desc = resource.GetDesc();
    UINT64 handle = 0;
    UINT64 buffer_offset = 0;
    VkFormat format = VK_FORMAT_UNDEFINED;
    if (desc.Dimension != D3D12_RESOURCE_DIMENSION_TEXTURE2D ||
        FAILED(interop.GetVulkanResourceInfo1(&resource, &handle, &buffer_offset, &format))) {
        throw Error(Fault::invalid_argument, std::string(key) + " is not a 2D texture");
    }
    return {.image = std::bit_cast<VkImage>(handle),
            .image_format = format,
            .declared_format = desc.Format,
            .size = {static_cast<uint32_t>(desc.Width), desc.Height},
            .samples = desc.SampleDesc.Count,
            .shader_readable = (desc.Flags & D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE) == 0,
            .unordered_access = (desc.Flags & D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS) != 0};
}

}  // namespace

engine::ImageRegion Textures::add(const Resource& resource, Role role) {
    const char* key = resource.name;
    auto* const texture = static_cast<ID3D12Resource*>(resource.handle);
    engine::ImageRegion region = stored_view(*texture, role, key);
    if (role != Role::output) {
        interop_.GetVulkanImageLayout(texture, D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE, &region.layout);
    } else if (std::ranges::find(resources_, texture, &Used::texture) != resources_.end()) {
        throw Error(Fault::invalid_argument, std::string(key) + " and an input are the same texture");
    }
    resources_.at(static_cast<size_t>(role)) = {texture, static_cast<D3D12_RESOURCE_STATES>(resource.state)};
    return region;
}

engine::ImageRegion Textures::stored_view(ID3D12Resource& resource, Role role, const char* key) const {
    const GUID name = storage_name(role);
    d3d::ComPtr<StoredView> view;
    UINT size = sizeof(IUnknown*);
    if (FAILED(resource.GetPrivateData(name, &size, static_cast<void*>(view.GetAddressOf())))) {
        view = new StoredView(context_, describe(interop_, resource, key), role, key);
        if (FAILED(resource.SetPrivateDataInterface(name, view.Get()))) {
            throw Error(Fault::platform, std::string(key) + " cannot keep its view");
        }
    }
    return view->region();
}

}  // namespace d4r::interop::d3d12
