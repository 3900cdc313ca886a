#include <fmt/format.h>

#include <array>

#include "commands.hpp"
#include "comparison.hpp"
#include "report.hpp"
#include "tools/client/files.hpp"
#include "tools/client/game.hpp"
#include "tools/client/png.hpp"
#include "tools/client/scene.hpp"
#include "tools/client/score.hpp"

namespace d4r::cli {
namespace {

using namespace client;

/// Returns the last input frame.
Frame play(Game& game, const SceneDesc& scene, uint32_t frames) {
    Progress progress("Upscaled frame", frames);
    Frame frame;
    for (uint32_t index = 0; index < frames; ++index) {
        frame = render_scene(scene, index);
        game.evaluate(frame);
        progress.advance();
    }
    return frame;
}

}  // namespace

void demo(const DemoOptions& options) {
    const FeatureDesc& desc = options.game;
    check_sizes(desc.render, desc.output);
    const Host host(options.host);
    Game game(host, desc);
    make_folder(options.picture.parent_path());
    announce(host, game, desc);

    const SceneDesc scene{.render = desc.render,
                          .output = desc.output,
                          .hdr = desc.hdr,
                          .depth_inverted = desc.depth_inverted,
                          .still = options.still};
    const Frame last = play(game, scene, options.frames);
    const Image output = game.read_output();
    if (!output.is_finite()) throw Error("the library's output holds values that are not finite");

    fmt::print(stderr, "Rendering the supersampled reference\n");
    const auto shown = [&](const Image& image) { return desc.hdr ? displayed(image) : clamped(image); };
    const Image reference = shown(render_scene_reference(scene, options.frames - 1));
    const Image upscaled = shown(output);
    const Image baseline = desc.hdr ? srgb_encoded(bicubic(tone_mapped(last.colour), desc.output, last.values.jitter))
                                    : clamped(bicubic(last.colour, desc.output, last.values.jitter));

    const double baseline_db = psnr(baseline, reference);
    const double upscaled_db = psnr(upscaled, reference);
    const std::array<Panel, 3> panels{{
        {baseline, fmt::format("Input {}, bicubic: {:.2f} dB", to_string(desc.render), baseline_db)},
        {upscaled, fmt::format("d4r preset {}: {:.2f} dB", ngx::name(game.feature().preset()), upscaled_db)},
        {reference, fmt::format("Reference {}, supersampled", to_string(desc.output))},
    }};
    write_png(options.picture, compose_comparison(panels));
    fmt::print("bicubic PSNR {:.2f} dB\nd4r     PSNR {:.2f} dB\nWrote {}\n", baseline_db, upscaled_db,
               to_string(options.picture));
}

}  // namespace d4r::cli
