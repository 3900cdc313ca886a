#include "stored_scene.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "tools/client/exr.hpp"
#include "tools/client/sequence.hpp"

namespace d4r::test {

using namespace client;

namespace {

Image all_channels(const Frame& frame) {
    const Size render = frame.colour.size();
    Image image(render, input_channels.size());
    for (uint32_t y = 0; y < render.height; ++y) {
        for (uint32_t x = 0; x < render.width; ++x) {
            uint32_t next = 0;
            for (const Image* part : {&frame.colour, &frame.depth, &frame.motion}) {
                for (uint32_t c = 0; c < part->channels(); ++c) image.at(x, y, next++) = part->at(x, y, c);
            }
        }
    }
    return image;
}

}  // namespace

void store_scene(const std::filesystem::path& folder, const SceneDesc& scene, uint32_t frame_count,
                 uint32_t first_scored) {
    std::filesystem::create_directory(folder);
    nlohmann::json manifest{{"render", {scene.render.width, scene.render.height}},
                            {"output", {scene.output.width, scene.output.height}},
                            {"hdr", scene.hdr},
                            {"depth_inverted", scene.depth_inverted}};
    for (uint32_t index = 0; index < frame_count; ++index) {
        const Frame frame = render_scene(scene, index);
        const std::string input = fmt::format("entrée {}.exr", index);
        write_exr(folder / input, all_channels(frame), input_channels, ExrPrecision::single);
        nlohmann::json entry{{"input", input}, {"jitter", frame.values.jitter}};
        if (index >= first_scored) {
            const std::string reference = fmt::format("reference-{}.exr", index);
            write_exr(folder / reference, render_scene_reference(scene, index), rgb_channels, ExrPrecision::single);
            entry["reference"] = reference;
        }
        manifest["frames"].push_back(entry);
    }
    std::ofstream(folder / "sequence.json") << manifest;
}

}  // namespace d4r::test
