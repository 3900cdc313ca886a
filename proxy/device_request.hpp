// A VkDeviceCreateInfo that can be changed without writing to the application's memory.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstddef>
#include <deque>
#include <string_view>
#include <vector>

namespace d4r::proxy {

class DeviceRequest {
public:
    /// Copies the whole chain, which may be read-only or in use on another thread. Throws std::bad_alloc.
    explicit DeviceRequest(const VkDeviceCreateInfo& original);
    DeviceRequest(const DeviceRequest&) = delete;
    DeviceRequest& operator=(const DeviceRequest&) = delete;

    [[nodiscard]] const VkDeviceCreateInfo& info();

    [[nodiscard]] const void* chain() const { return info_.pNext; }
    /// Our copy of the structure, or a new, zeroed one at the head of the chain.
    [[nodiscard]] std::byte* edit(VkStructureType type);

    [[nodiscard]] bool has_extension(std::string_view name) const;
    /// `name` must outlive the request.
    void add_extension(const char* name);
    void remove_extension(std::string_view name);

private:
    /// A structure that is newer than our headers has no known size, so each is copied with whatever lies behind it.
    /// The largest that Vulkan 1.4 allows in this chain has 240 bytes.
    struct Structure {
        VkStructureType type;
        const void* next;
        std::array<std::byte, 4080> members;
    };

    VkDeviceCreateInfo info_;
    std::deque<Structure> structures_;
    std::vector<const char*> extensions_;
};

}  // namespace d4r::proxy
