// How the layer tells the library what is enabled on one device. Layer and library may be of different releases,
// so these numbers never change.
//
// The library asks vkGetDescriptorSetLayoutSupport about a layout whose only binding is empty and carries a mark.
// That is valid Vulkan without the layer, is dispatched by the device, and crosses winevulkan as it is. A driver
// answers with a variable descriptor count of 0; the layer answers with a mark and 16 bits.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <optional>

namespace d4r {

/// The device features of the fast backends, as bits.
namespace feature_bit {
inline constexpr uint32_t shader_float16 = 1;
inline constexpr uint32_t storage_buffer_16bit = 2;
inline constexpr uint32_t subgroup_size_control = 4;  ///< with computeFullSubgroups
inline constexpr uint32_t cooperative_matrix = 8;     ///< with its extension and vulkanMemoryModel
inline constexpr uint32_t all = 15;
}  // namespace feature_bit

namespace layer_proof {

/// The stages of an empty binding are ignored, so they may hold anything.
enum class Question : VkShaderStageFlags {
    features = 0x44345231,  ///< the feature_bit values that are enabled
    serial = 0x44345232,    ///< which differs between two devices that had one address
};
inline constexpr uint32_t answer_mark = 0xD4A50000;
inline constexpr uint32_t answer_bits = 0xFFFF;

[[nodiscard]] inline bool asks(const VkDescriptorSetLayoutCreateInfo& layout, Question question) {
    return layout.bindingCount == 1 && layout.pBindings[0].descriptorCount == 0 &&
           Question{layout.pBindings[0].stageFlags} == question;
}

/// Nothing if the device was created without the layer, or with one that does not know the question.
[[nodiscard]] inline std::optional<uint32_t> ask_layer(PFN_vkGetDeviceProcAddr load, VkDevice device,
                                                       Question question = Question::features) {
    const auto query =
        reinterpret_cast<PFN_vkGetDescriptorSetLayoutSupport>(load(device, "vkGetDescriptorSetLayoutSupport"));
    if (!query) return std::nullopt;
    const VkDescriptorSetLayoutBinding binding{.descriptorType = VK_DESCRIPTOR_TYPE_SAMPLER,
                                               .stageFlags = static_cast<VkShaderStageFlags>(question)};
    const VkDescriptorSetLayoutCreateInfo layout{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &binding};
    VkDescriptorSetVariableDescriptorCountLayoutSupport answer{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT};
    VkDescriptorSetLayoutSupport support{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_SUPPORT, .pNext = &answer};
    query(device, &layout, &support);
    if ((answer.maxVariableDescriptorCount & ~answer_bits) != answer_mark) return std::nullopt;
    return answer.maxVariableDescriptorCount & answer_bits;
}

}  // namespace layer_proof
}  // namespace d4r
