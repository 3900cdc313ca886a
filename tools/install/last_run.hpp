// How far a game came the last time that it ran.
#pragma once

#include "runtime/status.hpp"
#include "tools/install/disk.hpp"

namespace d4r::install {

struct LastRun : runtime::status::Run {
    fs::path folder;  ///< which has its log
};

/// The latest run that a library has noted in any of these folders, which need not exist.
[[nodiscard]] std::optional<LastRun> read_last_run(const std::vector<fs::path>& folders);

}  // namespace d4r::install
