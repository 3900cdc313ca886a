// The test game at its plainest: one feature with its textures, on any API. Failures throw Error.
#pragma once

#include "tools/client/host.hpp"
#include "tools/client/targets.hpp"

namespace d4r::client {

class Game {
public:
    /// It gives an exposure texture unless `desc` asks for metering.
    Game(const Host& host, const FeatureDesc& desc);

    /// Uploads and upscales a frame. Its size may differ from the last one's.
    void evaluate(const Frame& frame);
    /// RGB of the last frame, in the encoding of the input.
    [[nodiscard]] Image read_output() const { return targets_.read_output().slice(0, 3); }

    [[nodiscard]] Feature& feature() const { return *feature_; }
    [[nodiscard]] const Targets& targets() const { return targets_; }

private:
    Device& device_;
    std::unique_ptr<Feature> feature_;
    Targets targets_;
};

}  // namespace d4r::client
