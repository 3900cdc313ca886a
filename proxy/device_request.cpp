#include "proxy/device_request.hpp"

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <cstring>

#include "common/device_features.hpp"

namespace d4r::proxy {
namespace {

/// 0 for a structure that is newer than our headers.
size_t size_of(VkStructureType type) {
    switch (type) {
    case VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO: return sizeof(VkLayerDeviceCreateInfo);
#include "structure_sizes.inc"
    default: return 0;
    }
}

}  // namespace

DeviceRequest::DeviceRequest(const VkDeviceCreateInfo& original)
    : info_(original),
      extensions_(original.ppEnabledExtensionNames, original.ppEnabledExtensionNames + original.enabledExtensionCount) {
    VkBaseOutStructure* previous = nullptr;
    const auto* link = static_cast<const VkBaseInStructure*>(original.pNext);
    for (; link && size_of(link->sType) != 0; link = link->pNext) {
        VkBaseOutStructure* copy = allocate(link->sType);
        std::memcpy(copy, link, size_of(link->sType));
        if (previous) {
            previous->pNext = copy;
        } else {
            info_.pNext = copy;
        }
        previous = copy;
    }
    read_only_ = link;
}

const VkDeviceCreateInfo& DeviceRequest::info() {
    info_.enabledExtensionCount = static_cast<uint32_t>(extensions_.size());
    info_.ppEnabledExtensionNames = extensions_.data();
    return info_;
}

bool DeviceRequest::can_edit(VkStructureType type) const {
    return features::find_structure(read_only_, type) == nullptr;
}

std::byte* DeviceRequest::edit(VkStructureType type) {
    for (std::vector<std::byte>& bytes : structures_) {
        if (reinterpret_cast<const VkBaseInStructure*>(bytes.data())->sType == type) return bytes.data();
    }
    auto* added = reinterpret_cast<VkBaseInStructure*>(allocate(type));
    added->pNext = static_cast<const VkBaseInStructure*>(info_.pNext);
    info_.pNext = added;
    return reinterpret_cast<std::byte*>(added);
}

bool DeviceRequest::has_extension(std::string_view name) const {
    return std::ranges::any_of(extensions_, [&](const char* one) { return name == one; });
}

void DeviceRequest::add_extension(const char* name) {
    if (!has_extension(name)) extensions_.push_back(name);
}

void DeviceRequest::remove_extension(std::string_view name) {
    std::erase_if(extensions_, [&](const char* one) { return name == one; });
}

VkBaseOutStructure* DeviceRequest::allocate(VkStructureType type) {
    auto* structure = reinterpret_cast<VkBaseOutStructure*>(structures_.emplace_back(size_of(type)).data());
    structure->sType = type;
    return structure;
}

}  // namespace d4r::proxy
