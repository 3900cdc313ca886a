// Times a layer table's dispatches over many tilings, beside the ones that the engine would choose.
#include "engine/networks/table/layers.hpp"

#include "engine/base/embedded.hpp"
#include "engine/user_model.hpp"
#include "tools/gpu/half.hpp"
#include "tools/tune/bench.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <chrono>
#include <map>
#include <numeric>
#include <random>
#include <thread>

namespace d4r::tune {
namespace {

using namespace engine;

/// The fastest counts: another process may take the GPU for a while.
constexpr uint32_t batches = 4;

struct Timing {
    double microseconds = INFINITY;
    std::string statistics;
};

/// Runs dispatches on made-up data. Threads build their pipelines side by side, and take turns on the GPU.
class LayerBench {
public:
    LayerBench(const test::TestDevice& device, const LayerGraph& graph, VkExtent2D grid, uint32_t runs)
        : device_(&device),
          graph_(&graph),
          target_(layer_target(device.context(), device.target().backend)),
          grid_(grid),
          runs_(runs),
          queries_(
              vk::create<decltype(queries_)>(device.context(), &VolkDeviceTable::vkCreateQueryPool,
                                             VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                                                   .queryCount = batches + 1},
                                             "create a query pool")) {}

    [[nodiscard]] const LayerTarget& target() const { return target_; }

    /// With a barrier after each dispatch.
    [[nodiscard]] Timing time(std::span<const ChainTiling> tilings) {
        const vk::Context& context = device_->context();
        std::vector<uint32_t> packed;
        const Layers layers(context, *graph_, target_, tilings, packed, VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR);
        const LayerMemory memory = layers.plan(grid_);

        const std::scoped_lock lock(mutex_);
        if (temporary_.size() < memory.temporary_bytes) {
            temporary_ = {context, memory.temporary_bytes};
            result_ = {context, memory.result_bytes};
        }
        const vk::Buffer weights = device_->upload(packed);
        const vk::Buffer vectors = device_->upload(std::vector<std::byte>(layers.vector_bytes()));
        const LayerPass pass(layers, memory,
                             {weights.handle(), vectors.handle(), temporary_.handle(), result_.handle()});
        device_->run([&](const vk::Commands& commands) { record(commands, pass); });
        std::array<uint64_t, batches + 1> stamps{};
        vk::check(context.api().vkGetQueryPoolResults(context.device(), queries_.get(), 0, batches + 1, sizeof stamps,
                                                      stamps.data(), sizeof stamps[0], VK_QUERY_RESULT_64_BIT),
                  "read timestamps");
        std::adjacent_difference(stamps.begin(), stamps.end(), stamps.begin());
        return {static_cast<double>(std::ranges::min(std::span(stamps).subspan(1))) * context.limits().timestampPeriod /
                    1000 / runs_,
                statistics(context, layers.pipeline(0))};
    }

private:
    void record(const vk::Commands& commands, const LayerPass& pass) const {
        const VolkDeviceTable& api = commands.api();
        const uint32_t two_values = test::to_half(0.37F) | uint32_t{test::to_half(-0.81F)} << 16U;
        api.vkCmdResetQueryPool(commands.handle(), queries_.get(), 0, batches + 1);
        for (const vk::Buffer* tensors : {&temporary_, &result_}) {
            api.vkCmdFillBuffer(commands.handle(), tensors->handle(), 0, VK_WHOLE_SIZE, two_values);
        }
        commands.barrier(vk::transfer_scope, vk::compute_scope);
        for (uint32_t query = 0; query <= batches; ++query) {  // the first runs warm up
            for (uint32_t run = 0; run < runs_; ++run) {
                pass.record(commands);
                commands.barrier();
            }
            api.vkCmdWriteTimestamp(commands.handle(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(), query);
        }
    }

    const test::TestDevice* device_;
    const LayerGraph* graph_;
    LayerTarget target_;
    VkExtent2D grid_;
    uint32_t runs_;
    vk::Buffer temporary_, result_;
    vk::Owned<VkQueryPool, &VolkDeviceTable::vkDestroyQueryPool> queries_;
    std::mutex mutex_;
};

std::string describe(const LayerGraph& graph, const ChainTiling& tiling) {
    std::string text = fmt::format("{}x{} teams {}{}{}", tiling.width, tiling.height, tiling.teams,
                                   tiling.uniform_weights ? " uniform" : "", tiling.rolled ? " rolled" : "");
    for (const StepTiling& step : tiling.steps) {
        text += fmt::format(" {}:{}x{}{}", graph[step.row].layer->name, step.rows, step.slice, step.direct ? "d" : "");
    }
    return text;
}

/// A few changes, or now and then so many that little is left of the original.
ChainTiling changed(ChainTiling tiling, std::mt19937& random) {
    const auto scale = [&](uint32_t& value) { value = random() % 2 == 0 ? 2 * value : std::max(value / 2, 1U); };
    for (uint32_t left = random() % 3 == 0 ? 12 : 1 + random() % 4; left > 0; --left) {
        StepTiling& step = tiling.steps[random() % tiling.steps.size()];
        switch (random() % 8) {
        case 0: scale(tiling.width); break;
        case 1: scale(tiling.height); break;
        case 2: scale(tiling.teams); break;
        case 3: scale(step.rows); break;
        case 4: scale(step.slice); break;
        case 5: step.direct = !step.direct; break;
        case 6: tiling.rolled = !tiling.rolled; break;
        default: tiling.uniform_weights = !tiling.uniform_weights; break;
        }
    }
    return tiling;
}

/// Spares the compiler tilings that leave most lanes idle or have too many sums.
bool is_plausible(const glsl::Chain& chain) {
    uint32_t most_jobs = 0;
    for (const glsl::Step& step : std::span(chain.step, chain.steps)) {
        const uint32_t jobs = job_count(step, chain.lanes);
        if (step.width * step.height / step.rows < chain.lanes || 2 * jobs * chain.lanes < chain.threads ||
            step.rows * step.slice > 8) {
            return false;
        }
        most_jobs = std::max(most_jobs, jobs);
    }
    return most_jobs * chain.lanes >= chain.threads;
}

/// The tilings tried for one run of layers as a dispatch. Each new one is a change to the fastest so far.
struct Trials {
    ChainTiling chosen;
    std::map<ChainTiling, Timing> timings;

    [[nodiscard]] std::optional<ChainTiling> next(const LayerGraph& graph, const LayerTarget& target,
                                                  std::mt19937& random) {
        const auto fastest = std::ranges::min_element(timings, {}, [](auto& pair) { return pair.second.microseconds; });
        for (int attempt = 0; attempt < 1000; ++attempt) {
            ChainTiling tiling = timings.empty() ? chosen : changed(fastest->first, random);
            const std::optional<glsl::Chain> chain = lay_out(graph, tiling, target);
            if (chain && (timings.empty() || is_plausible(*chain)) && timings.try_emplace(tiling).second) {
                return tiling;
            }
        }
        return std::nullopt;
    }

    void print(const LayerGraph& graph, size_t count) const {
        std::multimap<double, std::string> lines;
        for (const auto& [tiling, timing] : timings) {
            lines.emplace(timing.microseconds, describe(graph, tiling) + " |" + timing.statistics);
        }
        fmt::print("\n{:6.1f} us {} (the engine's; {} tried)\n", timings.at(chosen).microseconds,
                   describe(graph, chosen), timings.size());
        for (auto line = lines.begin(); line != lines.end() && count > 0; ++line, --count) {
            fmt::print("{:6.1f} us {}\n", line->first, line->second);
        }
    }
};

std::vector<Trials> possible_dispatches(const LayerGraph& graph, const LayerTarget& target,
                                        const std::vector<std::string>& only) {
    std::vector<Trials> all;
    const std::span<const uint32_t> rows = graph.convolutions();
    for (size_t first = 0; first < rows.size(); ++first) {
        for (size_t count = 1; count <= glsl::MAX_STEPS && first + count <= rows.size(); ++count) {
            const std::string name = fmt::format("{}:{}", graph[rows[first]].layer->name, count);
            const std::optional<ChainTiling> tiling = choose_tiling(graph, rows.subspan(first, count), target);
            if (tiling && (only.empty() || std::ranges::count(only, name) != 0)) {
                all.push_back({*tiling, {}});
            }
        }
    }
    if (all.empty()) {
        throw std::runtime_error("there is no such dispatch");
    }
    return all;
}

void search(LayerBench& bench, const LayerGraph& graph, std::vector<Trials>& all, double seconds, uint32_t threads) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    std::mutex mutex;
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable
    size_t turn = 0;
    std::vector<std::jthread> workers(threads);
    for (std::jthread& worker : workers) {
        worker = std::jthread([&] {
            std::unique_lock lock(mutex);
            while (turn < all.size() || std::chrono::steady_clock::now() < end) {
                Trials& trials = all[turn++ % all.size()];
                if (const std::optional<ChainTiling> tiling = trials.next(graph, bench.target(), random)) {
                    lock.unlock();
                    const Timing timing = bench.time({&*tiling, 1});
                    lock.lock();
                    trials.timings[*tiling] = timing;
                }
            }
        });
    }
}

int run(int argc, char** argv) {
    CLI::App app("Times the tilings of a layer table");
    std::filesystem::path path;
    Backend backend = Backend::fp16;
    std::pair<uint32_t, uint32_t> grid{960, 544};
    double seconds = 10;
    uint32_t threads = 12;
    uint32_t runs = 5;
    size_t shown = 5;
    std::vector<std::string> only;
    bool robust = false;
    app.add_option("--model", path, "In place of preset lite's");
    app.add_option("--backend", backend)
        ->transform(
            CLI::CheckedTransformer(std::map<std::string, Backend>{{"fp32", Backend::fp32}, {"fp16", Backend::fp16}}));
    app.add_option("--tokens", grid, "Columns and rows");
    app.add_option("--seconds", seconds);
    app.add_option("--threads", threads)->check(CLI::PositiveNumber);
    app.add_option("--runs", runs)->check(CLI::PositiveNumber);
    app.add_option("--show", shown, "Tilings to print for each dispatch");
    app.add_option("--only", only, "Dispatches, each as FIRST_LAYER:COUNT");
    app.add_flag("--robust", robust);
    CLI11_PARSE(app, argc, argv);

    const auto model = path.empty() ? load_model(model_file(Preset::lite)) : load_model(path);
    const LayerGraph graph(*model);
    const test::TestDevice device(
        {.backend = backend, .validate = false, .robust = robust, .pipeline_statistics = true});
    LayerBench bench(device, graph, {grid.first, grid.second}, runs);
    std::vector<Trials> all = possible_dispatches(graph, bench.target(), only);
    search(bench, graph, all, seconds, threads);
    for (const Trials& trials : all) {
        trials.print(graph, shown);
    }
    const std::vector<ChainTiling> chosen = choose_tilings(graph, bench.target());
    fmt::print("\n{:6.1f} us for the engine's dispatches on {}:\n", bench.time(chosen).microseconds,
               backend_name(backend));
    for (const ChainTiling& tiling : chosen) {
        fmt::print("          {}\n", describe(graph, tiling));
    }
    return 0;
}

}  // namespace
}  // namespace d4r::tune

int main(int argc, char** argv) {
    try {
        return d4r::tune::run(argc, argv);
    } catch (const std::exception& error) {
        std::ignore = std::fputs(error.what(), stderr);
        return 1;
    }
}
