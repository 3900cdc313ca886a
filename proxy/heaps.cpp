#include "proxy/heaps.hpp"

#include <new>

#include "common/heap_rebinding.hpp"

namespace d4r::proxy {

BoundHeaps::BoundHeaps(PFN_vkGetDeviceProcAddr next, VkDevice device)
    : begin_(reinterpret_cast<PFN_vkBeginCommandBuffer>(next(device, "vkBeginCommandBuffer"))),
      end_(reinterpret_cast<PFN_vkEndCommandBuffer>(next(device, "vkEndCommandBuffer"))),
      binds_{reinterpret_cast<PFN_vkCmdBindResourceHeapEXT>(next(device, "vkCmdBindResourceHeapEXT")),
             reinterpret_cast<PFN_vkCmdBindSamplerHeapEXT>(next(device, "vkCmdBindSamplerHeapEXT"))} {}

VkResult BoundHeaps::begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo* info) {
    forget(commands);  // its last recording may have been dropped
    return begin_(commands, info);
}

VkResult BoundHeaps::end(VkCommandBuffer commands) {
    forget(commands);
    return end_(commands);
}

void BoundHeaps::bind(VkCommandBuffer commands, Kind kind, const VkBindHeapInfoEXT& heap) {
    if (heap_rebinding::is_signal(heap)) return rebind(commands);
    const auto index = static_cast<size_t>(kind);
    binds_.at(index)(commands, &heap);
    try {
        const std::scoped_lock lock(mutex_);
        heaps_[commands].at(index).emplace(heap).pNext = nullptr;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): a command has no way to fail
    }
}

void BoundHeaps::rebind(VkCommandBuffer commands) {
    const std::scoped_lock lock(mutex_);
    const auto known = heaps_.find(commands);
    if (known == heaps_.end()) return;
    for (size_t index = 0; index < binds_.size(); ++index) {
        if (const auto& heap = known->second.at(index)) binds_.at(index)(commands, &*heap);
    }
}

void BoundHeaps::forget(VkCommandBuffer commands) {
    const std::scoped_lock lock(mutex_);
    heaps_.erase(commands);
}

}  // namespace d4r::proxy
