// Times tilings of each kind of the transformer's dispatches on this GPU, one line each. See docs/transformer.md.
#include "engine/networks/transformer/transformer.hpp"

#include "tools/reference/transformer.hpp"
#include "tools/tune/bench.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <chrono>
#include <future>
#include <list>

namespace d4r::tune {
namespace {

using namespace engine;

constexpr VkPipelineCreateFlags with_statistics = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
constexpr auto compare_spirv = std::to_array<uint32_t>({
#include "compare_halves.inc"
});

struct Options {
    std::vector<Backend> backends{Backend::coopmat, Backend::fp16};
    std::pair<uint32_t, uint32_t> output{3840, 2160};
    double seconds = 60;
    uint32_t threads = 12;
    bool compile_only = false;
    bool robust = false;
};

/// The network on one backend, with the kernels of its table.
struct Subject {
    Subject(const test::TestDevice& device, const Model& model, Backend backend, VkExtent2D level0)
        : target(make_target(device.borrowed(), device.enabled(), backend)),
          table(transformer_table(target, gpu_family(device.context().properties().core))),
          packed(pack_transformer(model, target)),
          transformer(device.context(), target, packed),
          weights(device.upload(packed.words)),
          pass(transformer, level0, weights) {
        device.run([&](const vk::Commands& commands) { pass.prepare_weights(commands); });
    }

    Target target;
    BlockTable table;
    TransformerWeights packed;
    Transformer transformer;
    vk::Buffer weights;
    TransformerPass pass;
    Transformer::Kernels kernels;
};

struct Trial {
    Subject* subject;
    BlockKind kind;
    BlockTiling tiling;
};

/// Always runs the whole network, so that caches are as in a frame and the controls can be checked.
class Stopwatch {
public:
    Stopwatch(const test::TestDevice& device, VkExtent2D level0)
        : device_(&device),
          features_(device.context(), tensor_bytes(level0, transformer_tensors[0])),
          reference_(device.context(), features_.size()),
          largest_(device.context(), sizeof(float)),
          set_layout_(device.context(), std::vector(3, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)),
          layout_(device.context(), {set_layout_.handle()}, 0),
          compare_(layout_, {.spirv = compare_spirv}),
          sets_(set_layout_, 1),
          queries_(
              vk::create<decltype(queries_)>(device.context(), &VolkDeviceTable::vkCreateQueryPool,
                                             VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                                                   .queryCount = runs * stamps},
                                             "create a query pool")) {
        // An odd number of random tokens, repeated.
        std::mt19937 random(2);
        const vk::Buffer some =
            device.upload(test::to_halves(test::random_tensor({1001, 1}, glsl::FEATURE_CHANNELS, random)));
        device.run([&](const vk::Commands& commands) {
            for (VkDeviceSize at = 0; at < features_.size(); at += some.size()) {
                const VkBufferCopy region{0, at, std::min(some.size(), features_.size() - at)};
                commands.api().vkCmdCopyBuffer(commands.handle(), some.handle(), features_.handle(), 1, &region);
            }
        });
    }

    void set_reference(const Subject& subject) {
        std::ignore = measure(subject, BlockKind::head, subject.kernels.back());
        device_->run(
            [&](const vk::Commands& commands) { commands.copy(subject.pass.tensor(TensorId::features), reference_); });
    }

    /// The time of all dispatches of one kind, which use this kernel. Threads take turns.
    Measurement measure(const Subject& subject, BlockKind kind, const Transformer::Kernel& kernel) {
        const std::scoped_lock lock(mutex_);
        const vk::Context& context = device_->context();
        const vk::Buffer& controls = subject.pass.tensor(TensorId::features);
        sets_.write(0, {controls.whole(), reference_.whole(), largest_.whole()});
        device_->run([&](const vk::Commands& commands) {
            context.api().vkCmdResetQueryPool(commands.handle(), queries_.get(), 0, runs * stamps);
            context.api().vkCmdFillBuffer(commands.handle(), largest_.handle(), 0, VK_WHOLE_SIZE, 0);
            for (uint32_t run = 0; run < runs; ++run) {
                record_run(commands, subject, kind, kernel, run);
            }
            commands.bind(layout_, {sets_[0]});
            commands.dispatch(compare_, 512);
        });
        std::array<std::array<uint64_t, stamps>, runs> times{};
        vk::check(context.api().vkGetQueryPoolResults(context.device(), queries_.get(), 0, runs * stamps, sizeof times,
                                                      times.data(), sizeof(uint64_t),
                                                      VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                  "read timestamps");
        std::array<uint64_t, runs> ticks{};
        for (uint32_t run = 0; run < runs; ++run) {
            for (size_t step = 0; step < transformer_steps.size(); ++step) {
                ticks[run] += transformer_steps[step].kind == kind ? times[run][step + 1] - times[run][step] : 0;
            }
        }
        // The least, because building a pipeline on another thread can hold the GPU up.
        return {static_cast<double>(std::ranges::min(ticks)) * context.limits().timestampPeriod / 1000,
                device_->download<float>(largest_).front()};
    }

private:
    static constexpr uint32_t runs = 5;
    static constexpr uint32_t stamps = transformer_steps.size() + 1;

    void record_run(const vk::Commands& commands, const Subject& subject, BlockKind kind,
                    const Transformer::Kernel& kernel, uint32_t run) const {
        const auto stamp = [&](size_t nth) {
            commands.api().vkCmdWriteTimestamp(commands.handle(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_.get(),
                                               run * stamps + static_cast<uint32_t>(nth));
        };
        commands.barrier(vk::any_scope, vk::any_scope);
        commands.copy(features_, subject.pass.tensor(TensorId::features));
        commands.barrier(vk::any_scope, vk::any_scope);
        stamp(0);
        for (size_t step = 0; step < transformer_steps.size(); ++step) {
            const BlockKind own = transformer_steps[step].kind;
            subject.pass.record(commands, step, own == kind ? kernel : subject.kernels.at(static_cast<size_t>(own)));
            commands.barrier();
            stamp(step + 1);
        }
    }

    const test::TestDevice* device_;
    vk::Buffer features_, reference_, largest_;
    vk::SetLayout set_layout_;
    vk::PipelineLayout layout_;
    vk::Pipeline compare_;
    vk::DescriptorSets sets_;
    vk::Owned<VkQueryPool, &VolkDeviceTable::vkDestroyQueryPool> queries_;
    std::mutex mutex_;
};

/// The likelier ones first.
std::vector<BlockTiling> candidates(BlockKind kind, const Subject& subject) {
    std::vector<BlockTiling> list;
    if (subject.target.backend == Backend::coopmat) {
        if (subject.table.front().fragments) {
            return {{.windows = 8, .subgroups = 4, .fragments = true}};
        }
        for (const uint32_t prefetch : {2U, 4U}) {
            for (const auto& [windows, subgroups] : {std::pair(4U, 4U), {4U, 2U}, {8U, 4U}, {8U, 8U}}) {
                list.push_back({.windows = windows, .subgroups = subgroups, .prefetch = prefetch});
            }
        }
        return list;
    }
    // Windows, lane tokens and output lanes.
    using Shapes = std::vector<std::array<uint32_t, 3>>;
    const uint32_t level = block_shape(kind).level;
    const Shapes shapes = level == 0   ? Shapes{{4, 8, 16}, {2, 8, 16}, {2, 4, 16}, {2, 4, 8}, {1, 4, 8}, {4, 4, 8}}
                          : level == 1 ? Shapes{{2, 4, 16}, {2, 8, 16}, {1, 4, 16}, {4, 4, 16}, {4, 8, 16}}
                                       : Shapes{{2, 4, 16}, {1, 8, 16}, {1, 4, 16}, {4, 4, 16}, {2, 8, 16}};
    const std::vector<uint32_t> crossings = subject.table.front().crossing == glsl::CROSS_BY_SWIZZLE
                                                ? std::vector{glsl::CROSS_BY_SWIZZLE}
                                                : std::vector{glsl::CROSS_IN_OWN_SUMS, glsl::CROSS_BY_FLIPS};
    for (const bool buffered : {false, true}) {
        for (const auto& [windows, lane_tokens, output_lanes] : shapes) {
            for (const uint32_t crossing : crossings) {
                list.push_back({.windows = windows,
                                .lane_tokens = lane_tokens,
                                .output_lanes = output_lanes,
                                .crossing = crossing,
                                .buffered = buffered});
            }
        }
    }
    return list;
}

std::string describe(const Trial& trial) {
    constexpr std::array<std::string_view, block_kinds> names{"enc1", "enc2", "mid", "dec2", "dec1", "head"};
    const BlockTiling& t = trial.tiling;
    const Backend backend = trial.subject->target.backend;
    return fmt::format("{} {} ", backend_name(backend), names.at(static_cast<size_t>(trial.kind))) +
           (backend == Backend::coopmat
                ? fmt::format("{},{},{},{:d}", t.windows, t.subgroups, t.prefetch, t.fragments)
                : fmt::format("{},{},{},{},{:d}", t.windows, t.lane_tokens, t.output_lanes, t.crossing, t.buffered));
}

void share_out(const std::vector<Trial>& trials, uint32_t threads, const std::function<void(const Trial&)>& work) {
    std::atomic<size_t> next = 0;
    std::vector<std::future<void>> workers(threads);
    std::ranges::generate(workers, [&] {
        return std::async(std::launch::async, [&] {
            for (size_t i = next++; i < trials.size(); i = next++) {
                work(trials[i]);
            }
        });
    });
    std::ranges::for_each(workers, &std::future<void>::get);
}

/// The first candidate of every kind and backend, then the second, and so on.
std::vector<Trial> in_turns(std::list<Subject>& subjects, const Options& options,
                            const VkPhysicalDeviceLimits& limits) {
    std::multimap<size_t, Trial> ranked;
    for (Subject& subject : subjects) {
        if (std::ranges::count(options.backends, subject.target.backend) == 0) {
            continue;
        }
        for (size_t index = 0; index < block_kinds; ++index) {
            const auto kind = static_cast<BlockKind>(index);
            size_t rank = 0;
            for (const BlockTiling& tiling : candidates(kind, subject)) {
                if (tiling != subject.table[index] && fits(kind, tiling, subject.target, limits)) {
                    ranked.emplace(rank++, Trial{&subject, kind, tiling});
                }
            }
        }
    }
    std::vector<Trial> trials;
    std::ranges::transform(ranked, std::back_inserter(trials), [](const auto& entry) { return entry.second; });
    return trials;
}

void tune(const Options& options) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(options.seconds);
    const test::TestDevice device({.backend = std::ranges::max(options.backends),
                                   .validate = false,
                                   .robust = options.robust,
                                   .pipeline_statistics = true});
    const VkExtent2D level0 = UnetPlan({options.output.first, options.output.second}).level0;
    std::mt19937 seeded(1);
    const Model model = test::random_transformer(seeded);

    // fp32 is the reference, so it is built even when it is not tuned.
    std::list<Subject> subjects;
    std::vector<Trial> table_trials;
    for (const Backend backend : {Backend::fp32, Backend::fp16, Backend::coopmat}) {
        if (backend == Backend::fp32 || std::ranges::count(options.backends, backend) != 0) {
            Subject& subject = subjects.emplace_back(device, model, backend, level0);
            for (size_t kind = 0; kind < block_kinds; ++kind) {
                table_trials.push_back({&subject, static_cast<BlockKind>(kind), subject.table[kind]});
            }
        }
    }
    const auto table_kernel = [](const Trial& trial) -> Transformer::Kernel& {
        return trial.subject->kernels.at(static_cast<size_t>(trial.kind));
    };
    const auto build = [](const Trial& trial) {
        return trial.subject->transformer.build(trial.kind, trial.tiling, with_statistics);
    };
    share_out(table_trials, options.threads, [&](const Trial& trial) { table_kernel(trial) = build(trial); });

    Stopwatch stopwatch(device, level0);
    if (const Subject& last = subjects.back(); last.table.front().fragments && !options.compile_only &&
                                               device.download<uint32_t>(last.weights).front() != glsl::USUAL_LAYOUT) {
        fmt::print("This driver's matrices have another layout, so the kernels on fragments run their slow form.\n");
    }
    if (!options.compile_only) {
        stopwatch.set_reference(subjects.front());
    }
    const auto report = [&](const Trial& trial, const Transformer::Kernel& kernel, std::string_view note) {
        const Measurement result =
            options.compile_only ? Measurement{} : stopwatch.measure(*trial.subject, trial.kind, kernel);
        fmt::print("{} {:.0f} us, error {:.2f},{}{}\n", describe(trial), result.microseconds, result.error,
                   statistics(device.context(), kernel.pipeline), note);
        std::fflush(stdout);
    };
    for (const Trial& trial : table_trials) {
        report(trial, table_kernel(trial), " (table)");
    }
    share_out(in_turns(subjects, options, device.context().limits()), options.threads, [&](const Trial& trial) {
        if (std::chrono::steady_clock::now() < deadline) {
            report(trial, build(trial), "");
        }
    });
}

}  // namespace
}  // namespace d4r::tune

int main(int argc, char** argv) try {
    using d4r::engine::Backend;
    d4r::tune::Options options;
    CLI::App app("Times tilings of each kind of the transformer's dispatches.");
    const std::map<std::string, Backend> names{
        {"fp32", Backend::fp32}, {"fp16", Backend::fp16}, {"coopmat", Backend::coopmat}};
    app.add_option("--backend", options.backends, "Backends to tune; coopmat and fp16 by default")
        ->transform(CLI::CheckedTransformer(names));
    app.add_option("--output", options.output, "Output size, WxH")
        ->delimiter('x')
        ->check(CLI::Range(d4r::engine::min_output_size, d4r::engine::max_output_size));
    app.add_option("--seconds", options.seconds, "When to stop building candidates")->capture_default_str();
    app.add_option("--threads", options.threads, "Pipelines built at once")
        ->check(CLI::Range(1, 256))
        ->capture_default_str();
    app.add_flag("--compile-only", options.compile_only, "Report register counts alone, for a driver without its GPU");
    app.add_flag("--robust", options.robust, "Enable robust buffer access, as vkd3d-proton does");
    CLI11_PARSE(app, argc, argv);
    d4r::tune::tune(options);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "tune_transformer: %s\n", error.what());
    return 1;
}
