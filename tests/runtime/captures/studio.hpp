// Records captures in this process, and replays them with the real d4r executable.
#pragma once

#include <fstream>
#include <list>

#include "program.hpp"
#include "runtime/capture/reader.hpp"
#include "tests/support/rig.hpp"
#include "tools/client/game.hpp"
#include "tools/client/scene.hpp"

namespace d4r::test {

inline constexpr client::SceneDesc scene{.render = {32, 18}, .output = {64, 36}};
inline const client::FeatureDesc game_desc{
    .render = scene.render, .output = scene.output, .preset = ngx::Preset::e, .backend = ngx::Backend::fp32};

using Variables = std::vector<std::pair<const char*, std::string>>;

/// Sets D4R_CAPTURE and further variables for as long as it lives. Make the game's rig after it.
[[nodiscard]] std::list<games::Variable> capture_into(const Workspace& work, const Variables& variables = {});

inline constexpr const char* capture_folder = "captures";

/// Sorted by name.
[[nodiscard]] std::vector<std::filesystem::path> captures_in(const std::filesystem::path& folder);
/// Requires that the workspace has just one.
[[nodiscard]] std::filesystem::path only_capture(const Workspace& work);

struct OpenCapture {
    explicit OpenCapture(const std::filesystem::path& file) : stream(file, std::ios::binary), reader(stream) {}

    /// Indices into reader.calls().
    [[nodiscard]] std::vector<size_t> find(runtime::capture::Kind kind) const;

    std::ifstream stream;
    runtime::capture::Reader reader;
};

struct Report {
    std::vector<std::string> statuses;  ///< of each frame
    size_t compared = 0;
    size_t identical = 0;
    double lowest_psnr = 0;
    bool is_cut_short = false;
};

/// Requires success.
[[nodiscard]] Report replay(const Workspace& work, const std::filesystem::path& capture, const Arguments& options = {},
                            const Arguments& variables = {});
/// Checks that it has this many frames, and that each replays bit for bit.
void check_identical(const Report& report, size_t frames);

}  // namespace d4r::test
