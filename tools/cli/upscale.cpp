#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "commands.hpp"
#include "report.hpp"
#include "tools/client/exr.hpp"
#include "tools/client/files.hpp"
#include "tools/client/game.hpp"
#include "tools/client/score.hpp"
#include "tools/client/sequence.hpp"

namespace d4r::cli {
namespace {

using namespace client;

/// So that a bad file near the end does not cost the user a long run.
void check_files(const Sequence& sequence, bool with_references) {
    Progress progress("Checked frame", sequence.frames.size());
    for (const SequenceFrame& frame : sequence.frames) {
        check_exr(frame.input, sequence.render, input_channels);
        if (with_references && frame.reference) check_exr(*frame.reference, sequence.output, rgb_channels);
        progress.advance();
    }
}

Scores upscale_frames(Game& game, const Sequence& sequence, const UpscaleOptions& options) {
    Progress progress("Upscaled frame", sequence.frames.size());
    Scorer scorer;
    for (size_t index = 0; index < sequence.frames.size(); ++index) {
        const SequenceFrame& frame = sequence.frames[index];
        Frame input = read_input(sequence, frame);
        if (!options.game.motion_at_render_size)
            input = without_depth(std::move(input), sequence.output, sequence.depth_inverted);
        game.evaluate(input);
        const Image output = game.read_output();
        if (!options.folder.empty()) {
            write_exr(options.folder / fmt::format("output-{:03}.exr", index), output, rgb_channels);
        }
        if (options.score) {
            if (!output.is_finite()) throw Error(fmt::format("output {} holds values that are not finite", index));
            if (frame.reference) scorer.add(index, output, read_reference(sequence, *frame.reference));
        }
        progress.advance();
    }
    return scorer.scores();
}

std::string json_number(std::optional<double> value) {
    return value ? fmt::format("{:.4f}", *value) : "null";
}

}  // namespace

void upscale(const UpscaleOptions& options) {
    const Sequence sequence = open_sequence(options.sequence);
    const auto has_reference = [](const SequenceFrame& frame) { return frame.reference.has_value(); };
    if (options.score && std::ranges::none_of(sequence.frames, has_reference)) {
        throw FileError(options.sequence, "cannot be scored, because no frame has a \"reference\"");
    }
    check_files(sequence, options.score);

    FeatureDesc desc = options.game;
    desc.render = sequence.render;
    desc.output = sequence.output;
    desc.hdr = sequence.hdr;
    desc.depth_inverted = sequence.depth_inverted;
    const Host host(options.host);
    Game game(host, desc);
    make_folder(options.folder);
    announce(host, game, desc);

    const Scores scores = upscale_frames(game, sequence, options);
    if (!options.folder.empty()) {
        fmt::print(stderr, "Wrote {} frames to {}\n", sequence.frames.size(), to_string(options.folder));
    }
    if (options.score) {
        fmt::print("{{\"psnr\": {}, \"psnr_early\": {}, \"tpsnr\": {}}}\n", json_number(scores.psnr),
                   json_number(scores.psnr_early), json_number(scores.tpsnr));
    }
}

}  // namespace d4r::cli
