#include "tools/soak/phases.hpp"

#include <fmt/format.h>

#include <deque>
#include <random>

#include "tools/client/looping_tile.hpp"
#include "tools/client/vulkan_host.hpp"
#include "ngx/keys.hpp"
#include "tools/soak/finite.hpp"
#include "tools/soak/gauges.hpp"

namespace d4r::soak {
namespace {

using namespace client;

constexpr uint32_t frames_in_flight = 3;
/// Memory is first read after this share of the steps, when the driver's own pools have filled.
constexpr uint32_t early_fraction = 10;

/// NGX from Init to Shutdown, on a host that has not initialised it.
class Ngx {
public:
    Ngx(const VulkanHost& host, const Options& options) : host_(host) {
        const VulkanDevice& device = host.device();
        const ngx::CommonInfo info = capture_log(options.host.echo_log);
        check(host.exports().Init_Ext2(0, L".", device.instance(), device.gpu(), device.handle(), vkGetInstanceProcAddr,
                                       options.time_calls ? timed_device_functions() : vkGetDeviceProcAddr,
                                       ngx::api_version, &info),
              "initialise NGX");
    }
    ~Ngx() { host_.exports().Shutdown1(host_.device().handle()); }
    Ngx(const Ngx&) = delete;
    Ngx& operator=(const Ngx&) = delete;

private:
    const VulkanHost& host_;
};

class Soak {
public:
    Soak(VulkanHost& host, Game& game, Size output)
        : host_(host),
          game_(game),
          output_(output),
          targets_(host, output),
          finite_(host.device(), *game.parameters().get_pointer<const ngx::vulkan::Resource*>(ngx::key::output)) {
        upload_tiled(targets_, render_looping_tile(0));
        while (ring_.size() < frames_in_flight) ring_.emplace_back(host.device());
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
            ngx::Handle* feature = nullptr;
            ring_.front().run([&](VkCommandBuffer cmd) {
                creating.time([&] {
                    check(host_.exports().CreateFeature1(host_.device().handle(), cmd, ngx::Feature::super_sampling,
                                                         &game_.parameters(), &feature),
                          "create a feature");
                });
            });
            submit_frame(*feature, recording);
            wait();
            releasing.time([&] { check(host_.exports().ReleaseFeature(feature), "release a feature"); });
        });
        fmt::print("  create_ms: {}\n  release_ms: {}\n", creating.describe(1e3), releasing.describe(1e3));
        return passed;
    }

private:
    /// Any size from a third of the output's to all of it.
    void submit_frame(const ngx::Handle& feature, Timings& recording) {
        const auto length = [&](uint32_t most) { return std::uniform_int_distribution(most / 3, most)(random_); };
        game_.bind(targets_, halton_jitter(frame_), /*reset=*/false);
        game_.parameters().set(ngx::key::render_size.x, length(output_.width));
        game_.parameters().set(ngx::key::render_size.y, length(output_.height));
        ring_[frame_++ % frames_in_flight].submit([&](VkCommandBuffer cmd) {
            recording.time([&] { host_.record_evaluate(cmd, feature, game_.parameters()); });
            finite_.record(cmd);
        });
    }

    void wait() {
        for (VulkanCommands& commands : ring_) commands.wait();
    }

    /// A step is one frame.
    bool measure(std::string_view phase, uint32_t steps, const std::function<void()>& step) {
        const uint32_t early_steps = steps / early_fraction + 1;
        const auto start = std::chrono::steady_clock::now();
        MemoryUse early;
        for (uint32_t done = 1; done <= steps; ++done) {
            step();
            if (done == early_steps) early = measure_memory(host_.device(), game_);
        }
        wait();
        const MemoryUse late = measure_memory(host_.device(), game_);
        const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
        const FiniteCheck::Counts counts = finite_.take();
        fmt::print("{} {} in {:.1f} s: {} outputs checked, {} pixels not finite\n{}{}", steps, phase, spent.count(),
                   counts.frames, counts.bad_pixels, take_call_times(steps), describe(early, late));
        return counts.frames == steps && counts.bad_pixels == 0 && late.library <= early.library;
    }

    VulkanHost& host_;
    Game& game_;
    Size output_;
    RenderTargets targets_;
    FiniteCheck finite_;
    std::deque<VulkanCommands> ring_;
    std::mt19937 random_;
    uint32_t frame_ = 0;
};

}  // namespace

bool run(Options options) {
    options.host.initialise_ngx = false;
    options.game.render = {options.game.output.width / 2, options.game.output.height / 2};
    VulkanHost host(options.host);
    const Ngx ngx(host, options);

    const auto start = std::chrono::steady_clock::now();
    Game game(host, options.game);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    fmt::print("{}, preset {}, {}, output {}: first create {:.2f} s\n{}", host.device_name(), name(game.preset()),
               name(game.backend()), to_string(options.game.output), spent.count(), take_call_times(1));

    Soak soak(host, game, options.game.output);
    const bool frames_passed = options.frames == 0 || soak.play_frames(options.frames);
    const bool rounds_passed = options.rounds == 0 || soak.play_rounds(options.rounds);
    return frames_passed && rounds_passed;
}

}  // namespace d4r::soak
