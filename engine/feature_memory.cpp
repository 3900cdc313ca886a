#include "engine/feature_memory.hpp"

#include "engine/formats.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

VkDescriptorImageInfo general(const vk::Image& image, VkSampler sampler = VK_NULL_HANDLE) {
    return {sampler, image.view(), VK_IMAGE_LAYOUT_GENERAL};
}

}  // namespace

FeatureMemory::FeatureMemory(const Stages& stages, const UpscalerDesc& desc, const vk::Buffer& weights,
                             const vk::Buffer& progress_word, const vk::Buffer* features)
    : plan(desc.output), own_sets(stages.own_layout(), 2) {
    const vk::Context& context = stages.own_layout().context();
    const bool is_unet = features == nullptr;
    const UnetRegion skip = stages.splits_skip() ? plan.skip0.half(0) : plan.skip0;
    if (is_unet && std::max({plan.tokens.size, skip.size, plan.up1.size}) > context.limits().maxStorageBufferRange) {
        throw Error(Fault::unsupported_device, "this output size needs larger storage buffers than the GPU offers");
    }

    const VkExtent2D quads{vk::divide_up(desc.output.width, 2U), vk::divide_up(desc.output.height, 2U)};
    const VkExtent2D one_texel{1, 1};
    for (FrameImages& turn : turns) {
        turn.history = {context,
                        {.format = VK_FORMAT_R16G16B16A16_UNORM,
                         .extent = desc.output,
                         .alias_bytes = is_unet ? plan.temporary_bytes : 0}};
        turn.guide = {context, {VK_FORMAT_R16G16B16A16_SFLOAT, quads}};
        turn.alpha = {context, {VK_FORMAT_R16_UNORM, desc.upscale_alpha ? desc.output : one_texel}};
    }
    state = {context, {VK_FORMAT_R8G8B8A8_SNORM, quads}};
    if (is_unet) {
        kept = {context, plan.kept_bytes};
    }
    exposure = {context, sizeof(glsl::Exposure)};
    if (!context.has_format_features2()) {
        for (const VkFormat format : typed_output_formats) {
            placeholders.emplace_back(context, vk::ImageDesc{format, one_texel, VK_IMAGE_USAGE_STORAGE_BIT});
        }
    }

    const auto range = [&](const vk::Buffer& buffer, UnetRegion region) {
        return is_unet ? VkDescriptorBufferInfo{buffer.handle(), region.offset, region.size} : features->whole();
    };
    for (size_t turn = 0; turn < turns.size(); ++turn) {
        const FrameImages& now = turns[turn];
        const FrameImages& old = turns[1 - turn];
        VkSampler bilinear = stages.bilinear();
        std::vector<vk::Descriptor> descriptors{weights.whole(),
                                                range(now.history.alias(), plan.tokens),
                                                range(kept, skip),
                                                range(kept, plan.up1),
                                                progress_word.whole(),
                                                exposure.whole(),
                                                exposure.whole(),
                                                general(old.history, bilinear),
                                                general(old.guide, bilinear),
                                                general(state, bilinear),
                                                general(old.alpha, bilinear),
                                                general(now.history),
                                                general(now.guide),
                                                general(state),
                                                general(now.alpha)};
        if (stages.splits_skip()) {
            descriptors.emplace_back(range(kept, plan.skip0.half(1)));
        }
        own_sets.write(turn, descriptors);
    }
}

std::vector<vk::Descriptor> game_descriptors(const Frame& frame, std::span<const vk::Image> placeholders) {
    std::vector<vk::Descriptor> list;
    list.reserve(glsl::BIND_OUTPUT + typed_output_formats.size());
    // A binding whose image is absent is not read, but must still be valid.
    for (const ImageRegion& input : {frame.colour, frame.depth, frame.motion, frame.exposure.value_or(frame.colour),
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
