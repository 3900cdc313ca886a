// The layer's side of common/heap_rebinding.hpp.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <map>
#include <mutex>
#include <optional>

namespace d4r::proxy {

/// The descriptor heaps of each of a device's command buffers that is being recorded. Each call passes its command on.
class BoundHeaps {
public:
    enum class Kind : uint8_t { resource, sampler };

    BoundHeaps(PFN_vkGetDeviceProcAddr next, VkDevice device);

    VkResult begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo* info);
    VkResult end(VkCommandBuffer commands);
    /// For the library's signal, it binds what was bound last.
    void bind(VkCommandBuffer commands, Kind kind, const VkBindHeapInfoEXT& heap);

private:
    using Heaps = std::array<std::optional<VkBindHeapInfoEXT>, 2>;  ///< by Kind

    void rebind(VkCommandBuffer commands);
    void forget(VkCommandBuffer commands);

    PFN_vkBeginCommandBuffer begin_;
    PFN_vkEndCommandBuffer end_;
    std::array<PFN_vkCmdBindResourceHeapEXT, 2> binds_;  ///< by Kind
    std::mutex mutex_;
    std::map<VkCommandBuffer, Heaps> heaps_;
};

}  // namespace d4r::proxy
