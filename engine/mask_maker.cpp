#include "engine/mask_maker.hpp"

#include "engine/base/embedded.hpp"
#include "engine/stages/interface.hpp"

namespace d4r::engine {

MaskMaker::MaskMaker(const vk::Context& context)
    : set_layout_(context, {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                            VK_DESCRIPTOR_TYPE_STORAGE_IMAGE}),
      layout_(context, {set_layout_.handle()}, sizeof(glsl::MaskConstants)),
      pipeline_(layout_, {.spirv = shader(storing_kernel("mask", context))}),
      sets_(set_layout_) {}

void MaskMaker::record(const vk::Commands& commands, Ledger& ledger, const MaskFrame& frame, const MaskRecipe& recipe) {
    const std::array<vk::Descriptor, 3> images{
        VkDescriptorImageInfo{VK_NULL_HANDLE, frame.colour.view, frame.colour.layout},
        VkDescriptorImageInfo{VK_NULL_HANDLE, frame.opaque.view, frame.opaque.layout},
        VkDescriptorImageInfo{VK_NULL_HANDLE, frame.mask.view, VK_IMAGE_LAYOUT_GENERAL}};
    const auto [width, height] = frame.size;
    const auto [cutoff, binary_value] = recipe.threshold.value_or(std::array<float, 2>{});
    const uint32_t flags =
        (recipe.tone_map ? glsl::MASK_TONE_MAP : 0) | (recipe.inverse_tone_map ? glsl::MASK_INVERSE_TONE_MAP : 0) |
        (recipe.threshold ? glsl::MASK_THRESHOLD : 0) | (recipe.largest_channel ? glsl::MASK_LARGEST_CHANNEL : 0);
    commands.bind(layout_, {sets_.take(ledger, commands.handle(), images)});
    commands.push(
        layout_,
        glsl::MaskConstants{
            {static_cast<int32_t>(width), static_cast<int32_t>(height)}, flags, recipe.scale, cutoff, binary_value});
    commands.barrier(vk::any_scope, vk::compute_scope);
    commands.dispatch(pipeline_, vk::divide_up(width, glsl::MASK_GROUP), vk::divide_up(height, glsl::MASK_GROUP));
    commands.barrier(vk::any_scope, vk::any_scope);
    ledger.end_frame(commands);
    commands.barrier(vk::transfer_scope, vk::host_scope);
}

}  // namespace d4r::engine
