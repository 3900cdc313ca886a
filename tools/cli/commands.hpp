// The subcommands of d4r. Results go to stdout and everything else to stderr; a failure throws.
#pragma once

#include <cstdint>
#include <filesystem>

#include "replay/choices.hpp"
#include "runtime/capture/excerpt.hpp"
#include "tools/client/host.hpp"

namespace d4r::cli {

struct DemoOptions {
    client::HostOptions host;
    client::FeatureDesc game{.render = {320, 180}, .output = {640, 360}};
    std::filesystem::path picture = "d4r-demo.png";
    uint32_t frames = 32;
    bool still = false;
};
void demo(const DemoOptions& options);

struct UpscaleOptions {
    client::HostOptions host;
    client::FeatureDesc game;  ///< the sequence gives the sizes, `hdr` and `depth_inverted`
    std::filesystem::path sequence;
    std::filesystem::path folder;  ///< empty: write no images
    bool score = false;
};
void upscale(const UpscaleOptions& options);

struct BenchOptions {
    client::HostOptions host;
    client::FeatureDesc game{.render = {1920, 1080}, .output = {3840, 2160}};
    uint32_t warm_up_frames = 40;
    uint32_t timed_frames = 100;
    bool json = false;
};
void bench(const BenchOptions& options);

struct ReplayOptions {
    client::HostOptions host;
    Choices choices;
    std::filesystem::path capture;
    std::filesystem::path folder;      ///< empty: write no images
    std::filesystem::path png_folder;  ///< likewise
    std::filesystem::path cut;         ///< only write the frames to this capture
    runtime::capture::FrameRange frames;
    bool json = false;
    bool list = false;  ///< print the calls, and make none
};
void replay(const ReplayOptions& options);

}  // namespace d4r::cli
