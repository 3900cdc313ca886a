// A game that runs for long, through the library's exports.
#pragma once

#include "tools/client/game.hpp"

namespace d4r::soak {

struct Options {
    client::HostOptions host;
    client::FeatureDesc game;  ///< the render size is ignored
    uint32_t frames = 100'000;
    uint32_t rounds = 1'000;
    bool time_calls = false;
};

/// Prints its report. True if every output was written and finite, and the library's device memory did not grow.
[[nodiscard]] bool run(Options options);

}  // namespace d4r::soak
