#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "commands.hpp"
#include "comparison.hpp"
#include "replay/listing.hpp"
#include "replay/pictures.hpp"
#include "replay/player.hpp"
#include "report.hpp"
#include "runtime/capture/values.hpp"
#include "tools/client/exr.hpp"
#include "tools/client/files.hpp"
#include "tools/client/png.hpp"
#include "tools/client/score.hpp"

namespace d4r::cli {
namespace {

using namespace runtime::capture;
using client::FileError;
namespace fs = std::filesystem;

/// D4R_CAPTURE names a folder, so that is what people first try.
fs::path find_capture(const fs::path& given) {
    std::error_code error;
    const fs::file_status status = fs::status(given, error);
    if (fs::is_regular_file(status)) return given;
    if (!fs::is_directory(status)) throw FileError(given, error ? error.message() : "is not a file");
    std::vector<fs::path> found;
    for (const fs::directory_entry& entry : fs::directory_iterator(given, error)) {
        if (entry.path().extension() == file_extension && entry.is_regular_file()) found.push_back(entry.path());
    }
    if (error) throw FileError(given, error.message());
    if (found.size() == 1) return found.front();
    throw FileError(given, found.empty() ? fmt::format("holds no {} file", file_extension)
                                         : fmt::format("holds {} captures; name one", found.size()));
}

struct FrameResult {
    uint32_t feature = 0;
    std::optional<Difference> difference;
    std::string_view status;  ///< "identical", "different", or why it was not compared
    size_t number = 0;
};

class Replay {
public:
    Replay(const ReplayOptions& options, Reader& capture)
        : options_(options), capture_(capture), host_(options.host), player_(host_, capture, options.choices) {}

    std::vector<FrameResult> run() {
        client::make_folder(options_.folder);
        client::make_folder(options_.png_folder);
        Progress progress("Replayed frame", std::min(capture_.frame_count(), options_.frames.last + 1));
        for (size_t index = 0; index < capture_.calls().size() && frame_ <= options_.frames.last; ++index) {
            const Call& call = capture_.calls()[index];
            if (call.kind == Kind::evaluate) {
                FrameResult result = play_frame(index);
                result.number = frame_++;
                if (options_.frames.contains(result.number)) results_.push_back(result);
                progress.advance();
            } else if (!call.refused) {
                play_other(call);
            }
        }
        return std::move(results_);
    }

private:
    void play_other(const Call& call) {
        if (call.kind == Kind::release) player_.release(call);
        if (call.kind == Kind::init) {
            fmt::print(stderr, "Recorded by d4r {} from {} on {}, {}\n", note_of(call, note::version),
                       note_of(call, note::program), note_of(call, note::api), note_of(call, note::device));
        }
        if (call.kind == Kind::create) {
            const Player::Feature& feature = player_.create(call);
            fmt::print(stderr, "{}: feature {}, preset {}, backend {}, output {}\n", host_.device().name(),
                       call.feature, name(feature.preset), name(feature.backend), to_string(feature.output));
        }
    }

    FrameResult play_frame(size_t index) {
        const Call& call = capture_.calls()[index];
        if (call.refused) return {call.feature, {}, "refused"};
        const Texels replayed = player_.evaluate(index);
        if (!call.submitted) return {call.feature, {}, "unsubmitted"};
        if (!options_.frames.contains(frame_)) return {};  // it has made the history
        const Image& output = *call.image(Role::output);
        write("output", output, replayed);
        const Texels recorded = capture_.texels(index, Role::output);
        if (!options_.png_folder.empty()) write_side_by_side(index, recorded, replayed);
        if (recorded.empty()) return {call.feature, {}, "unrecorded"};
        write("recorded", output, recorded);
        const Difference difference = compare(output, replayed, recorded, player_.feature(call).hdr);
        return {call.feature, difference, difference.pixels == 0 ? "identical" : "different"};
    }

    void write_side_by_side(size_t index, const Texels& recorded, const Texels& replayed) {
        const Call& call = capture_.calls()[index];
        const Image& output = *call.image(Role::output);
        const auto picture = [&](const Image& image, const Texels& texels) {
            return shown(to_picture(image, texels), player_.feature(call).hdr);
        };
        std::vector<Panel> panels;
        if (const Texels colour = capture_.texels(index, Role::colour); !colour.empty()) {
            const auto [right, down] = frame_of(call).jitter;
            const client::Image input = picture(*call.image(Role::colour), colour);
            panels.push_back(
                {client::clamped(client::bicubic(input, {output.size.width, output.size.height}, {right, down})),
                 "Input"});
        }
        if (!recorded.empty()) panels.push_back({picture(output, recorded), "Recorded"});
        panels.push_back({picture(output, replayed), "Replay"});
        client::write_png(options_.png_folder / fmt::format("frame-{:03}.png", frame_), compose_comparison(panels));
    }

    void write(const char* name, const Image& image, const Texels& texels) const {
        if (options_.folder.empty()) return;
        // Halves would round 16-bit integers and floats.
        const bool is_half = image.format == VK_FORMAT_R16G16B16A16_SFLOAT;
        write_exr(options_.folder / fmt::format("{}-{:03}.exr", name, frame_), to_picture(image, texels),
                  client::rgb_channels, is_half ? client::ExrPrecision::half : client::ExrPrecision::single);
    }

    const ReplayOptions& options_;
    Reader& capture_;
    client::Host host_;
    Player player_;
    std::vector<FrameResult> results_;
    size_t frame_ = 0;
};

struct Summary {
    explicit Summary(const std::vector<FrameResult>& frames) {
        for (const FrameResult& frame : frames) {
            if (!frame.difference) continue;
            ++compared;
            identical += frame.difference->pixels == 0 ? 1 : 0;
            lowest_psnr = std::min(lowest_psnr.value_or(frame.difference->psnr), frame.difference->psnr);
        }
    }

    size_t compared = 0;
    size_t identical = 0;
    std::optional<double> lowest_psnr;
};

void print_json(const std::vector<FrameResult>& frames, bool is_cut_short) {
    std::vector<std::string> entries;
    for (const auto& [feature, difference, status, number] : frames) {
        const std::string figures =
            difference ? fmt::format(R"(, "pixels": {}, "psnr": {:.4f})", difference->pixels, difference->psnr) : "";
        entries.push_back(fmt::format(R"({{"feature": {}, "status": "{}"{}}})", feature, status, figures));
    }
    const Summary summary(frames);
    fmt::print(R"({{"compared": {}, "identical": {}, "lowest_psnr": {}, "cut_short": {}, "frames": [{}]}})"
               "\n",
               summary.compared, summary.identical,
               summary.lowest_psnr ? fmt::format("{:.4f}", *summary.lowest_psnr) : "null", is_cut_short,
               fmt::join(entries, ", "));
}

void print_table(const std::vector<FrameResult>& frames) {
    fmt::print("Frame  Feature  Against the recorded output\n");
    for (const auto& [feature, difference, status, index] : frames) {
        const bool differs = difference && difference->pixels != 0;
        fmt::print("{:5}  {:7}  {}\n", index, feature,
                   differs ? fmt::format("{:.2f} dB, {} pixels differ", difference->psnr, difference->pixels)
                           : std::string(status));
    }
    const Summary summary(frames);
    fmt::print("{} of {} compared frames are bit-identical{}\n", summary.identical, summary.compared,
               summary.identical < summary.compared
                   ? fmt::format("; the lowest PSNR is {:.2f} dB", *summary.lowest_psnr)
                   : "");
}

/// They are often what a capture was made to show, and it holds no images to make them again with.
void report_refusals(const Reader& capture) {
    const auto is_refused = [](const Call& call) { return call.refused; };
    const auto first = std::ranges::find_if(capture.calls(), is_refused);
    if (first == capture.calls().end()) return;
    fmt::print(stderr, "Refused calls, which are not replayed: {}. The first because {}\n",
               std::ranges::count_if(capture.calls(), is_refused), note_of(*first, note::reason));
}

void cut(Reader& capture, const ReplayOptions& options) {
    if (fs::exists(options.cut)) throw FileError(options.cut, "exists already");
    std::ofstream file(options.cut, std::ios::binary);
    write_excerpt(capture, options.frames, file);
    if (!file.flush()) throw FileError(options.cut, "cannot be written");
    fmt::print("Wrote {}\n", client::to_string(options.cut));
}

void replay_file(const fs::path& file, const ReplayOptions& options) {
    std::ifstream stream = client::open_file(file);
    Reader capture(stream);
    if (options.list) return print_calls(capture);
    if (capture.frame_count() == 0) throw FileError(file, "holds no whole frame; --list shows its other calls");

    if (options.frames.first >= capture.frame_count()) {
        throw FileError(file, fmt::format("has only frames 0 to {}", capture.frame_count() - 1));
    }
    if (!options.cut.empty()) return cut(capture, options);

    if (!options.choices.settings.empty()) export_settings(options.choices.settings);
    report_refusals(capture);
    const std::vector<FrameResult> frames = Replay(options, capture).run();
    if (capture.is_cut_short())
        fmt::print(stderr, "The capture is cut short after {} whole frames\n", capture.frame_count());
    for (const fs::path& folder : {options.folder, options.png_folder}) {
        if (!folder.empty()) fmt::print(stderr, "Wrote the images to {}\n", client::to_string(folder));
    }
    if (options.json) {
        print_json(frames, capture.is_cut_short());
    } else {
        print_table(frames);
    }
}

}  // namespace

void replay(const ReplayOptions& options) {
    const fs::path file = find_capture(options.capture);
    try {
        replay_file(file, options);
    } catch (const FormatError& error) {
        throw FileError(file, error.what());
    }
}

}  // namespace d4r::cli
