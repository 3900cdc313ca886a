#include "clip.hpp"

#include "tools/client/hosts.hpp"
#include "tools/client/library.hpp"
#include "tools/client/scene.hpp"
#include "tools/client/score.hpp"

namespace d4r::test {

using namespace client;

const std::vector<Frame>& clip() {
    static const std::vector<Frame> frames = [] {
        constexpr uint32_t frame_count = 16;
        std::vector<Frame> rendered(frame_count);
        for (uint32_t index = 0; index < frame_count; ++index) {
            rendered[index] = render_scene({.render = render_size, .output = output_size}, index);
        }
        return rendered;
    }();
    return frames;
}

double match_db(const Image& output) {
    static const Image expected = [] {
        const auto host = make_host(host_options(Api::vulkan));
        Game game(*host, plain_game);
        for (const Frame& frame : clip()) game.evaluate(frame);
        return displayed(game.read_output());
    }();
    return psnr(displayed(output), expected);
}

std::filesystem::path dll_path(const char* name) {
    return find_library().replace_filename(name).make_preferred();
}

HostOptions host_options(Api api, bool initialise_ngx) {
    return {.api = api, .device_features = 0, .initialise_ngx = initialise_ngx};
}

Textures::Textures(Host& host)
    : inputs(host, render_size),
      exposure(host.create_texture({.size = {1, 1}, .format = Format::r32f})),
      output(host.create_texture({.size = output_size, .role = TextureDesc::Role::output})) {
    exposure->upload(pack(Image({1, 1}, 1, 1.0F), Format::r32f));
}

Image Textures::read_output() const {
    return unpack(output->download(), output_size, Format::rgba16f).slice(0, 3);
}

}  // namespace d4r::test
