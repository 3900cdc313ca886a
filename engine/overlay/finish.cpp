#include "engine/overlay/finish.hpp"

namespace d4r::engine {
namespace {

static_assert(static_cast<uint32_t>(View::motion) == glsl::VIEW_MOTION &&
              static_cast<uint32_t>(View::depth) == glsl::VIEW_DEPTH &&
              static_cast<uint32_t>(View::rejection) == glsl::VIEW_REJECTION &&
              static_cast<uint32_t>(View::split) == glsl::VIEW_SPLIT);

}  // namespace

std::unique_ptr<OverlayPass> Finish::make_pass(const Stages& stages) {
    std::vector<VkDescriptorType> bindings{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER};
    bindings.resize(glsl::OVERLAY_BIND_NEW_HISTORY + 1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
    return std::make_unique<OverlayPass>(stages, bindings, sizeof(glsl::PictureConstants), "debug_view");
}

Finish::Finish(const OverlayPass& pass, VkExtent2D output)
    : pass_(&pass),
      picture_(pass.own_layout().context(), {VK_FORMAT_R16G16B16A16_SFLOAT, output}),
      sets_(pass.own_layout(), 2) {}

void Finish::attach(const FeatureMemory& memory) const {
    const auto sampled = [&](const vk::Image& image) {
        return VkDescriptorImageInfo{pass_->bilinear(), image.view(), VK_IMAGE_LAYOUT_GENERAL};
    };
    for (size_t turn = 0; turn < memory.turns.size(); ++turn) {
        sets_.write(turn, {memory.exposure.whole(), sampled(picture_), sampled(memory.turns[1 - turn].history),
                           sampled(memory.turns[turn].history)});
    }
}

Frame Finish::redirect(Frame frame) const {
    frame.output = {.view = picture_.view(),
                    .format = picture_.format(),
                    .extent = picture_.extent(),
                    .layout = VK_IMAGE_LAYOUT_GENERAL};
    return frame;
}

void Finish::record_preparation(const vk::Commands& commands) const {
    commands.barrier_and_discard(vk::any_scope, vk::compute_scope, picture_);
}

void Finish::record(const vk::Commands& commands, size_t turn, VkDescriptorSet game_set,
                    const glsl::StageConstants& stages, View view) const {
    const glsl::PictureConstants constants{.output_size = stages.output_size,
                                           .output_origin = stages.output_origin,
                                           .flags = stages.flags,
                                           .typed_output = stages.typed_output,
                                           .output_limit = stages.output_limit,
                                           .view = static_cast<uint32_t>(view),
                                           .render_size = stages.render_size,
                                           .colour_origin = stages.colour_origin,
                                           .depth_origin = stages.depth_origin,
                                           .motion_origin = stages.motion_origin,
                                           .jitter = stages.jitter,
                                           .motion_scale = stages.motion_scale,
                                           .motion_bias = stages.motion_bias,
                                           .pixel_uv = stages.pixel_uv};
    commands.barrier();
    pass_->record(commands, {sets_[turn], game_set}, constants, stages.output_size);
}

}  // namespace d4r::engine
