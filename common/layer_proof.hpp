// How the layer tells the library what is enabled on one device. Layer and library may be of different releases,
// so these numbers never change.
//
// The library asks vkGetDescriptorSetLayoutSupport about a layout whose bindings are empty and carry a mark.
// That is valid Vulkan without the layer, is dispatched by the device, and crosses winevulkan as it is. A driver
// answers with a variable descriptor count of 0; the layer answers with a mark and 16 bits.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <optional>
#include <vector>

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
    heaps = 0x44345230,     ///< 1 if it can bind a command buffer's descriptor heaps again
    features = 0x44345231,  ///< the feature_bit values that are enabled
    serial = 0x44345232,    ///< which differs between two devices that had one address
    // These take an argument, whose halves are the stages of two more bindings.
    product = 0x44345233,       ///< 1 if the GPU has this Product
    image_format = 0x44345234,  ///< the VkFormat of this VkImage if it has a stencil, else 0
};
inline constexpr uint32_t answer_mark = 0xD4A50000;
inline constexpr uint32_t answer_bits = 0xFFFF;

/// Of cooperative matrices of halves, within a subgroup.
struct Product {
    uint16_t m, n, k;
    uint16_t sum;  ///< a VkComponentTypeKHR

    bool operator==(const Product&) const = default;
};

/// None if `query` is null or fails.
[[nodiscard]] inline std::vector<Product> list_products(VkPhysicalDevice gpu,
                                                        PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR query) {
    uint32_t count = 0;
    if (!query || query(gpu, &count, nullptr) != VK_SUCCESS) return {};
    std::vector<VkCooperativeMatrixPropertiesKHR> shapes(
        count, {.sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR});
    if (query(gpu, &count, shapes.data()) != VK_SUCCESS) return {};
    std::vector<Product> products;
    for (const VkCooperativeMatrixPropertiesKHR& shape : shapes) {
        if (shape.AType != VK_COMPONENT_TYPE_FLOAT16_KHR || shape.BType != shape.AType ||
            shape.CType != shape.ResultType || shape.CType > UINT16_MAX || shape.scope != VK_SCOPE_SUBGROUP_KHR) {
            continue;
        }
        products.push_back({static_cast<uint16_t>(shape.MSize), static_cast<uint16_t>(shape.NSize),
                            static_cast<uint16_t>(shape.KSize), static_cast<uint16_t>(shape.CType)});
    }
    return products;
}

[[nodiscard]] constexpr uint32_t binding_count(Question question) {
    return question < Question::product ? 1 : 3;
}

[[nodiscard]] inline bool asks(const VkDescriptorSetLayoutCreateInfo& layout, Question question) {
    return layout.bindingCount == binding_count(question) && layout.pBindings[0].descriptorCount == 0 &&
           Question{layout.pBindings[0].stageFlags} == question;
}

[[nodiscard]] inline uint64_t argument_of(const VkDescriptorSetLayoutCreateInfo& layout) {
    return layout.pBindings[1].stageFlags | uint64_t{layout.pBindings[2].stageFlags} << 32U;
}

/// Nothing if the device was created without the layer, or with one that does not know the question.
[[nodiscard]] inline std::optional<uint32_t> ask_layer(PFN_vkGetDeviceProcAddr load, VkDevice device,
                                                       Question question = Question::features, uint64_t argument = 0) {
    const auto query =
        reinterpret_cast<PFN_vkGetDescriptorSetLayoutSupport>(load(device, "vkGetDescriptorSetLayoutSupport"));
    if (!query) return std::nullopt;
    const VkDescriptorSetLayoutBinding bindings[]{{.binding = 0, .stageFlags = static_cast<uint32_t>(question)},
                                                  {.binding = 1, .stageFlags = static_cast<uint32_t>(argument)},
                                                  {.binding = 2, .stageFlags = static_cast<uint32_t>(argument >> 32U)}};
    const VkDescriptorSetLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                 .bindingCount = binding_count(question),
                                                 .pBindings = bindings};
    VkDescriptorSetVariableDescriptorCountLayoutSupport answer{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT};
    VkDescriptorSetLayoutSupport support{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_SUPPORT, .pNext = &answer};
    query(device, &layout, &support);
    if ((answer.maxVariableDescriptorCount & ~answer_bits) != answer_mark) return std::nullopt;
    return answer.maxVariableDescriptorCount & answer_bits;
}

}  // namespace layer_proof
}  // namespace d4r
