#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "commands.hpp"
#include "report.hpp"
#include "tools/client/error.hpp"
#include "tools/client/looping_tile.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::cli {
namespace {

using namespace client;

/// As in a game: the GPU always has the next frame waiting, so its clocks stay up.
constexpr uint32_t frames_in_flight = 3;

/// Medians over the timed frames.
struct Timings {
    double total_ms = 0;
    std::vector<std::pair<std::string, double>> stages_ms;
    double record_us = 0;
    double create_s = 0;  ///< once
};

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// A row of timestamps for each frame: ours before and after the call, then the library's around its stages.
class Timestamps {
public:
    static constexpr uint32_t start = 0;
    static constexpr uint32_t end = 1;
    static constexpr uint32_t first_of_library = 2;

    Timestamps(const VulkanDevice& device, uint32_t frames, uint32_t stages)
        : device_(device), frames_(frames), per_frame_(first_of_library + stages + 1) {
        const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                         .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                         .queryCount = frames * per_frame_};
        pool_ = device.create(device.vk().vkCreateQueryPool, device.vk().vkDestroyQueryPool, info, "create timestamps");
    }

    /// The frame, asking for the library's timestamps in this row.
    [[nodiscard]] FrameDesc request(FrameDesc desc, uint32_t frame) const {
        desc.timestamp_pool = pool_.get();
        desc.first_timestamp = frame * per_frame_ + first_of_library;
        return desc;
    }

    void begin_frame(VkCommandBuffer cmd, uint32_t frame) const {
        device_.vk().vkCmdResetQueryPool(cmd, pool_.get(), frame * per_frame_, first_of_library);
        write(cmd, frame, start);
    }

    void end_frame(VkCommandBuffer cmd, uint32_t frame) const { write(cmd, frame, end); }

    /// Once every frame has finished.
    void fetch() {
        ticks_.resize(size_t{frames_} * per_frame_);
        check(device_.vk().vkGetQueryPoolResults(device_.handle(), pool_.get(), 0, frames_ * per_frame_,
                                                 ticks_.size() * sizeof(uint64_t), ticks_.data(), sizeof(uint64_t),
                                                 VK_QUERY_RESULT_64_BIT),
              "read the timestamps");
    }

    [[nodiscard]] double median_ms(uint32_t from, uint32_t to, uint32_t first_frame) const {
        const uint64_t valid_bits = UINT64_MAX >> (64 - device_.timestamp_bits());
        std::vector<double> spans;
        for (size_t row = size_t{first_frame} * per_frame_; row < ticks_.size(); row += per_frame_) {
            spans.push_back(static_cast<double>((ticks_[row + to] - ticks_[row + from]) & valid_bits));
        }
        return median(std::move(spans)) * device_.properties().limits.timestampPeriod * 1e-6;
    }

private:
    void write(VkCommandBuffer cmd, uint32_t frame, uint32_t column) const {
        device_.vk().vkCmdWriteTimestamp(cmd, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_.get(),
                                         frame * per_frame_ + column);
    }

    const VulkanDevice& device_;
    uint32_t frames_;
    uint32_t per_frame_;
    VulkanOwned<VkQueryPool> pool_;
    std::vector<uint64_t> ticks_;
};

Timings measure(VulkanDevice& device, const Game& game, const BenchOptions& options) {
    const std::vector<std::string> stages = game.feature().stage_names();
    if (stages.empty()) throw Error("the library does not offer timestamps");
    if (device.timestamp_bits() == 0) throw Error(device.name() + " does not offer timestamps");

    const uint32_t frames = options.warm_up_frames + options.timed_frames;
    std::vector<TiledInputs> inputs;
    while (inputs.size() < looping_tile_frames) inputs.emplace_back(device, options.game.render, inputs.size());
    Timestamps timestamps(device, frames, static_cast<uint32_t>(stages.size()));
    std::deque<VulkanCommands> ring;
    while (ring.size() < frames_in_flight) ring.emplace_back(device);

    std::vector<double> record_us;
    Progress progress("Timed frame", frames);
    for (uint32_t frame = 0; frame < frames; ++frame) {
        FrameDesc desc = inputs[frame % inputs.size()].fill(game.targets().frame());
        desc.values.reset = frame == 0;
        game.feature().bind(timestamps.request(desc, frame));
        ring[frame % frames_in_flight].submit([&](VkCommandBuffer cmd) {
            timestamps.begin_frame(cmd, frame);
            const auto started = std::chrono::steady_clock::now();
            game.feature().evaluate(cmd);
            const std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - started;
            timestamps.end_frame(cmd, frame);
            if (frame >= options.warm_up_frames) record_us.push_back(spent.count());
        });
        progress.advance();
    }
    for (VulkanCommands& commands : ring) commands.wait();

    timestamps.fetch();
    Timings timings{.total_ms = timestamps.median_ms(Timestamps::start, Timestamps::end, options.warm_up_frames),
                    .record_us = median(std::move(record_us))};
    uint32_t column = Timestamps::first_of_library;
    for (const std::string& stage : stages) {
        timings.stages_ms.emplace_back(stage, timestamps.median_ms(column, column + 1, options.warm_up_frames));
        ++column;
    }
    return timings;
}

double rounded(double value, double steps_per_unit) {
    return std::round(value * steps_per_unit) / steps_per_unit;
}

void print_json(const Host& host, const Game& game, const BenchOptions& options, const Timings& timings,
                double memory_mib) {
    nlohmann::ordered_json stages;
    for (const auto& [stage, ms] : timings.stages_ms) stages[stage] = rounded(ms, 1e4);
    const nlohmann::ordered_json report{
        {"device", host.device().name()},
        {"preset", ngx::name(game.feature().preset())},
        {"backend", ngx::name(game.feature().backend())},
        {"render", {options.game.render.width, options.game.render.height}},
        {"output", {options.game.output.width, options.game.output.height}},
        {"robust", options.host.device.robust},
        {"total_ms", rounded(timings.total_ms, 1e4)},
        {"trunk_ms", stages.at("trunk")},
        {"stages", stages},
        {"memory_mib", rounded(memory_mib, 100)},
        {"record_us", rounded(timings.record_us, 10)},
        {"create_s", rounded(timings.create_s, 1000)},
    };
    fmt::print("{}\n", report.dump());
}

void print_table(const Timings& timings, double memory_mib) {
    fmt::print("{:<16}{:9.3f} ms\n", "whole frame", timings.total_ms);
    for (const auto& [stage, ms] : timings.stages_ms) fmt::print("  {:<14}{:9.3f} ms\n", stage, ms);
    fmt::print("{:<16}{:9.1f} MiB\n", "GPU memory", memory_mib);
    fmt::print("{:<16}{:9.1f} us\n", "CPU recording", timings.record_us);
    fmt::print("{:<16}{:9.3f} s\n", "create", timings.create_s);
}

}  // namespace

void bench(const BenchOptions& options) {
    check_sizes(options.game.render, options.game.output);
    const Host host(options.host);
    const auto started = std::chrono::steady_clock::now();
    const Game game(host, options.game);
    const std::chrono::duration<double> creation = std::chrono::steady_clock::now() - started;
    announce(host, game, options.game);

    Timings timings = measure(host.vulkan(), game, options);
    timings.create_s = creation.count();
    const double memory_mib = static_cast<double>(host.abi().memory_bytes()) / (1U << 20U);
    if (options.json) {
        print_json(host, game, options, timings, memory_mib);
    } else {
        print_table(timings, memory_mib);
    }
}

}  // namespace d4r::cli
