// A VkDeviceCreateInfo that can be changed without writing to the application's memory.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <deque>
#include <string_view>
#include <vector>

namespace d4r::proxy {

class DeviceRequest {
public:
    /// Copies the chain up to its first structure of unknown size. The rest stays the application's, and read-only.
    explicit DeviceRequest(const VkDeviceCreateInfo& original);
    DeviceRequest(const DeviceRequest&) = delete;
    DeviceRequest& operator=(const DeviceRequest&) = delete;

    [[nodiscard]] const VkDeviceCreateInfo& info();

    [[nodiscard]] const void* chain() const { return info_.pNext; }
    /// False for a structure in the read-only part of the chain.
    [[nodiscard]] bool can_edit(VkStructureType type) const;
    /// Our copy of the structure, or a new, zeroed one at the head of the chain. Needs can_edit().
    [[nodiscard]] std::byte* edit(VkStructureType type);

    [[nodiscard]] bool has_extension(std::string_view name) const;
    /// `name` must outlive the request.
    void add_extension(const char* name);
    void remove_extension(std::string_view name);

private:
    VkBaseOutStructure* allocate(VkStructureType type);

    VkDeviceCreateInfo info_;
    std::deque<std::vector<std::byte>> structures_;
    const void* read_only_ = nullptr;
    std::vector<const char*> extensions_;
};

}  // namespace d4r::proxy
