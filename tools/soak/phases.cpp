#include "tools/soak/phases.hpp"

#include <fmt/format.h>

#include <deque>
#include <random>

#include "tools/client/looping_tile.hpp"
#include "tools/client/ngx.hpp"
#include "tools/soak/finite.hpp"
#include "tools/soak/gauges.hpp"

namespace d4r::soak {
namespace {

using namespace client;

constexpr uint32_t frames_in_flight = 3;
/// Memory is first read after this share of the steps, when the driver's own pools have filled, and each command
/// buffer holds what it last used.
constexpr uint32_t early_fraction = 10;

class Soak {
public:
    Soak(const Host& host, const Game& game, const FeatureDesc& desc)
        : host_(host),
          game_(game),
          desc_(desc),
          inputs_(host.device(), desc.output, 0),
          finite_(host.vulkan(), dynamic_cast<const VulkanTexture&>(*game.targets().output().texture())) {
        while (ring_.size() < frames_in_flight) ring_.emplace_back(host.vulkan());
    }

    bool play_frames(uint32_t count) {
        Timings recording(count);
        const bool passed = measure("frames", count, [&] { submit_frame(game_.feature(), recording); });
        fmt::print("  record_us: {}\n", recording.describe(1e6));
        return passed;
    }

    /// Each feature is made beside the game's own, so the pipelines are there already.
    bool play_rounds(uint32_t count) {
        Timings creating(count);
        Timings recording(count);
        Timings releasing(count);
        const bool passed = measure("rounds", count, [&] {
            std::unique_ptr<Feature> feature;
            ring_.front().run(
                [&](VkCommandBuffer cmd) { creating.time([&] { feature = host_.abi().create(cmd, desc_); }); });
            submit_frame(*feature, recording);
            wait();
            releasing.time([&] { feature->release(); });
        });
        fmt::print("  create_ms: {}\n  release_ms: {}\n", creating.describe(1e3), releasing.describe(1e3));
        return passed;
    }

private:
    /// Any size from a third of the output's to all of it.
    void submit_frame(Feature& feature, Timings& recording) {
        const auto length = [&](uint32_t most) { return std::uniform_int_distribution(most / 3, most)(random_); };
        FrameDesc frame = inputs_.fill(game_.targets().frame());
        frame.values.jitter = halton_jitter(frame_);
        frame.render = {length(desc_.output.width), length(desc_.output.height)};
        feature.bind(frame);
        ring_[frame_++ % frames_in_flight].submit([&](VkCommandBuffer cmd) {
            recording.time([&] { feature.evaluate(cmd); });
            finite_.record(cmd);
        });
    }

    void wait() {
        for (VulkanCommands& commands : ring_) commands.wait();
    }

    /// A step is one frame.
    bool measure(std::string_view phase, uint32_t steps, const std::function<void()>& step) {
        const uint32_t early_steps = std::min(steps, steps / early_fraction + frames_in_flight);
        const auto start = std::chrono::steady_clock::now();
        MemoryUse early;
        for (uint32_t done = 1; done <= steps; ++done) {
            step();
            if (done == early_steps) early = measure_memory(host_);
        }
        wait();
        const MemoryUse late = measure_memory(host_);
        const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
        const FiniteCheck::Counts counts = finite_.take();
        fmt::print("{} {} in {:.1f} s: {} outputs checked, {} pixels not finite\n{}{}", steps, phase, spent.count(),
                   counts.frames, counts.bad_pixels, take_call_times(steps), describe(early, late));
        return counts.frames == steps && counts.bad_pixels == 0 && late.library <= early.library;
    }

    const Host& host_;
    const Game& game_;
    FeatureDesc desc_;
    TiledInputs inputs_;
    FiniteCheck finite_;
    std::deque<VulkanCommands> ring_;
    std::mt19937 random_;
    uint32_t frame_ = 0;
};

}  // namespace

bool run(Options options) {
    options.game.render = {options.game.output.width / 2, options.game.output.height / 2};
    const Host host(options.host);
    if (options.time_calls) {
        check(host.ngx().shutdown(), "shut NGX down");
        check(host.ngx().init(log_to_client(), {.device = timed_device_functions()}), "initialise NGX");
    }

    const auto start = std::chrono::steady_clock::now();
    const Game game(host, options.game);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    fmt::print("{}, preset {}, {}, output {}: first create {:.2f} s\n{}", host.device().name(),
               name(game.feature().preset()), name(game.feature().backend()), to_string(options.game.output),
               spent.count(), take_call_times(1));

    Soak soak(host, game, options.game);
    const bool frames_passed = options.frames == 0 || soak.play_frames(options.frames);
    const bool rounds_passed = options.rounds == 0 || soak.play_rounds(options.rounds);
    return frames_passed && rounds_passed;
}

}  // namespace d4r::soak
