// Binding a descriptor set unbinds the heaps of VK_EXT_descriptor_heap. vkd3d-proton does not expect that of us, and
// neither it nor Vulkan can be asked for them. So the layer notes them, and the library has it bind them again.
#pragma once

#include "common/layer_proof.hpp"

namespace d4r::heap_rebinding {

/// No real heap is empty. Only a layer that has answered Question::heaps is given this one.
inline constexpr VkBindHeapInfoEXT signal{.sType = VK_STRUCTURE_TYPE_BIND_HEAP_INFO_EXT,
                                          .heapRange = {.address = layer_proof::answer_mark, .size = 0}};

[[nodiscard]] inline bool is_signal(const VkBindHeapInfoEXT& heap) {
    return heap.heapRange.address == signal.heapRange.address && heap.heapRange.size == 0;
}

class Rebinder {
public:
    Rebinder(PFN_vkGetDeviceProcAddr load, VkDevice device) {
        if (layer_proof::ask_layer(load, device, layer_proof::Question::heaps) == 1U) {
            bind_ = reinterpret_cast<PFN_vkCmdBindResourceHeapEXT>(load(device, "vkCmdBindResourceHeapEXT"));
        }
    }

    /// Needs a device of vkd3d-proton's that has the extension and the layer.
    [[nodiscard]] bool works() const { return bind_ != nullptr; }
    /// Does nothing unless it works().
    void rebind(VkCommandBuffer commands) const {
        if (bind_) bind_(commands, &signal);
    }

private:
    PFN_vkCmdBindResourceHeapEXT bind_ = nullptr;
};

}  // namespace d4r::heap_rebinding
