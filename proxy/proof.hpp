// How the layer tells the NGX library what is enabled on one device. Layer and library may be of different releases,
// so these numbers never change.
//
// The library asks vkGetDescriptorSetLayoutSupport about a layout whose only binding is empty and carries a mark.
// That is valid Vulkan without the layer, is dispatched by the device, and crosses winevulkan as it is. A driver
// answers with a variable descriptor count of 0; the layer answers with a mark and ngx::device_feature bits.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <optional>

namespace d4r::proxy {

inline constexpr const char* layer_name = "VK_LAYER_D4R_device_features";

/// The stages of an empty binding are ignored, so they may hold anything.
inline constexpr VkShaderStageFlags question_mark = 0x44345231;
inline constexpr uint32_t answer_mark = 0xD4A50000;
inline constexpr uint32_t answer_bits = 0xFFFF;

[[nodiscard]] inline bool is_question(const VkDescriptorSetLayoutCreateInfo& layout) {
    return layout.bindingCount == 1 && layout.pBindings[0].descriptorCount == 0 &&
           layout.pBindings[0].stageFlags == question_mark;
}

/// The ngx::device_feature bits that are enabled on the device, or nothing if it was created without the layer.
[[nodiscard]] inline std::optional<uint32_t> ask_layer(PFN_vkGetDeviceProcAddr load, VkDevice device) {
    const auto query =
        reinterpret_cast<PFN_vkGetDescriptorSetLayoutSupport>(load(device, "vkGetDescriptorSetLayoutSupport"));
    if (!query) return std::nullopt;
    const VkDescriptorSetLayoutBinding binding{.descriptorType = VK_DESCRIPTOR_TYPE_SAMPLER,
                                               .stageFlags = question_mark};
    const VkDescriptorSetLayoutCreateInfo layout{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding};
    VkDescriptorSetVariableDescriptorCountLayoutSupport answer{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT};
    VkDescriptorSetLayoutSupport support{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_SUPPORT, .pNext = &answer};
    query(device, &layout, &support);
    if ((answer.maxVariableDescriptorCount & ~answer_bits) != answer_mark) return std::nullopt;
    return answer.maxVariableDescriptorCount & answer_bits;
}

}  // namespace d4r::proxy
