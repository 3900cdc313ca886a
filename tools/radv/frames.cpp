#include "tools/radv/frames.hpp"

#include "engine/base/resources.hpp"

namespace d4r::radv {
namespace {

using namespace engine;

constexpr auto presets = std::to_array<std::pair<std::string_view, Preset>>({
    {"E", Preset::e},
    {"F", Preset::f_native},
    {"F", Preset::f_3x},
    {"M", Preset::m},
    {"lite", Preset::lite},
});

/// A game's images.
class Game {
public:
    explicit Game(const BorrowedDevice& device)
        : context_(device),
          colour_(context_, {VK_FORMAT_R16G16B16A16_SFLOAT, frame_render}),
          depth_(context_, {VK_FORMAT_R32_SFLOAT, frame_render}),
          motion_(context_, {VK_FORMAT_R16G16_SFLOAT, frame_render}),
          output_(context_, {VK_FORMAT_R16G16B16A16_SFLOAT, frame_output}) {}

    void evaluate(Upscaler& upscaler, VkCommandBuffer cmd) const {
        const auto region = [](const vk::Image& image) {
            return ImageRegion{image.view(), image.format(), image.extent()};
        };
        upscaler.evaluate(cmd, {{frame_render}, region(colour_), region(depth_), region(motion_), region(output_)});
    }

private:
    vk::Context context_;
    vk::Image colour_, depth_, motion_, output_;
};

void build_options(engine::Device& device, UpscalerDesc desc) {
    for (const bool alpha : {false, true}) {
        desc.upscale_alpha = alpha;
        Upscaler upscaler(device, desc, {.sharpness = 1, .indicator = true, .caption = "d4r"});
        for (const View view : {View::picture, View::motion, View::depth, View::rejection}) {
            upscaler.show({.view = view});
        }
    }
}

}  // namespace

std::vector<RecordedFrame> record_frames(Interceptor& interceptor, const client::VulkanDevice& vulkan) {
    const bool has_matrices = vulkan.enabled_features() == ngx::device_feature::all;
    const Game game(interceptor.borrowed());
    std::vector<RecordedFrame> frames;
    for (const auto& [name, preset] : presets) {
        interceptor.set_prefix(std::string(name));
        for (const Backend backend : {Backend::fp32, Backend::fp16, Backend::coopmat}) {
            if (backend == Backend::coopmat && !has_matrices) {
                continue;
            }
            // fp32 is what a device gets when nothing is known to be enabled.
            const bool known = backend != Backend::fp32;
            UpscalerDesc desc{.output = frame_output,
                              .preset = preset,
                              .backend = backend,
                              .enabled = {known, known, known, known && has_matrices},
                              .hdr = true,
                              .motion_at_render_size = true};
            engine::Device device(interceptor.borrowed());
            Upscaler plain(device, desc);
            game.evaluate(plain, client::VulkanCommands(vulkan).begin());
            frames.push_back({name, backend, interceptor.take_recording()});

            build_options(device, desc);

            // An older game has typed outputs, and may leave the subgroup size to the driver, which takes 64.
            engine::Device older(interceptor.borrowed_before_1_3());
            desc.enabled.subgroup_size_control = backend == Backend::coopmat;
            build_options(older, desc);
        }
    }
    return frames;
}

}  // namespace d4r::radv
