// What the libraries' logs say about the last time that a game ran.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/install/disk.hpp"

namespace d4r::install {

struct LastRun {
    fs::path log;
    std::string time;
    std::string program;  ///< empty where the log does not name it
    bool initialised = false;
    std::string upscaling;            ///< the last feature's sizes, preset and backend
    bool lacked_features = false;     ///< so it ran the slowest kernels
    std::vector<std::string> errors;  ///< and warnings
};

/// The latest run in any of these logs, which need not exist.
[[nodiscard]] std::optional<LastRun> read_last_run(const std::vector<fs::path>& logs);

}  // namespace d4r::install
