#include "engine/stages/feature_memory.hpp"

#include "engine/base/formats.hpp"
#include "engine/base/tiling.hpp"

namespace d4r::engine {
namespace {

VkDescriptorImageInfo general(const vk::Image& image, VkSampler sampler = VK_NULL_HANDLE) {
    return {sampler, image.view(), VK_IMAGE_LAYOUT_GENERAL};
}

}  // namespace

FeatureMemory::FeatureMemory(const Stages& stages, const UpscalerDesc& desc, vk::Buffer& weights,
                             const vk::Buffer& progress_word, const TrunkNeeds& needs)
    : grid(token_grid(desc.output)),
      tokens_offset(needs.tokens_offset),
      token_bytes(VkDeviceSize{stages.kind().token_bytes()} * grid.width * grid.height),
      own_sets(stages.own_layout(), 2) {
    const vk::Context& context = stages.own_layout().context();
    const StageKind& kind = stages.kind();
    // At the largest output this is just what Vulkan promises to one binding.
    const VkDeviceSize result_bytes = VkDeviceSize{kind.result_bytes} * grid.width * grid.height;
    const VkDeviceSize decoded_bytes = VkDeviceSize{kind.decoded_bytes} * grid.width * grid.height / 4;

    const VkExtent2D quads{vk::divide_up(desc.output.width, 2U), vk::divide_up(desc.output.height, 2U)};
    const VkExtent2D one_texel{1, 1};
    const VkDeviceSize history_bytes =
        std::max({needs.temporary_bytes, tokens_offset + token_bytes,
                  VkDeviceSize{history_texel_bytes} * desc.output.width * desc.output.height});
    constexpr vk::Unbound unbound;
    std::vector<vk::Image*> images;
    for (FrameImages& turn : turns) {
        turn.history = {context,
                        {.format = VK_FORMAT_R16G16B16A16_UNORM, .extent = desc.output, .alias_bytes = history_bytes},
                        unbound};
        turn.guide = {context,
                      {.format = VK_FORMAT_R16G16B16A16_SFLOAT,
                       .extent = kind.has_trunk() ? quads : one_texel,
                       .alias_bytes = result_bytes},
                      unbound};
        turn.state = {context, {kind.state_format, kind.has_state_in_guide ? one_texel : quads}, unbound};
        turn.alpha = {context, {VK_FORMAT_R16_UNORM, desc.upscale_alpha ? desc.output : one_texel}, unbound};
        images.insert(images.end(), {&turn.history, &turn.guide, &turn.state, &turn.alpha});
    }
    if (decoded_bytes != 0) {
        decoded = {context, decoded_bytes, unbound};
    }
    exposure = {context, sizeof(glsl::Exposure), unbound};
    if (!context.has_format_features2()) {
        for (const VkFormat format : typed_output_formats) {
            placeholders.emplace_back(context, vk::ImageDesc{format, one_texel, VK_IMAGE_USAGE_STORAGE_BIT}, unbound);
        }
    }
    for (vk::Image& placeholder : placeholders) {
        images.push_back(&placeholder);
    }
    vk::bind_together(context, images, std::array{&decoded, &exposure, &weights});

    for (size_t turn = 0; turn < turns.size(); ++turn) {
        const FrameImages& now = turns[turn];
        const FrameImages& old = turns[1 - turn];
        // A binding that the kind leaves alone must still be valid.
        const vk::Buffer& elsewhere = needs.result != nullptr ? *needs.result : weights;
        const VkDescriptorBufferInfo results = (result_bytes != 0 ? result(turn) : elsewhere).whole();
        VkSampler bilinear = stages.bilinear();
        own_sets.write(turn, {weights.whole(), token_bytes != 0 ? tokens(turn) : results, results,
                              decoded_bytes != 0 ? decoded.whole() : results, progress_word.whole(), exposure.whole(),
                              exposure.whole(), general(old.history, bilinear), general(old.guide, bilinear),
                              general(old.state, bilinear), general(old.alpha, bilinear), general(now.history),
                              general(now.guide), general(now.state), general(now.alpha)});
    }
}

std::vector<vk::Descriptor> game_descriptors(const Frame& frame, std::span<const vk::Image> placeholders) {
    std::vector<vk::Descriptor> list;
    list.reserve(glsl::BIND_OUTPUT + typed_output_formats.size());
    // A binding whose image is absent is of no account, but must still be valid.
    for (const ImageRegion& input :
         {frame.colour, frame.depth.value_or(frame.colour), frame.motion, frame.exposure.value_or(frame.colour),
          frame.bias_current.value_or(frame.colour)}) {
        list.emplace_back(VkDescriptorImageInfo{VK_NULL_HANDLE, input.view, input.layout});
    }
    const VkDescriptorImageInfo output{VK_NULL_HANDLE, frame.output.view, VK_IMAGE_LAYOUT_GENERAL};
    if (placeholders.empty()) {
        list.emplace_back(output);
    }
    for (const vk::Image& placeholder : placeholders) {
        list.emplace_back(placeholder.format() == frame.output.format ? output : general(placeholder));
    }
    return list;
}

}  // namespace d4r::engine
