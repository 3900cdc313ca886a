// Searches for the fastest tiling of each dispatch of a network on this GPU. See docs/kernels.md.
#include "engine/base/embedded.hpp"
#include "engine/user_model.hpp"
#include "tools/reference/transformer.hpp"
#include "tools/tune/search.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <future>
#include <map>

namespace d4r::tune {
namespace {

using namespace engine;
using Clock = std::chrono::steady_clock;

struct Options {
    NetworkKind network = NetworkKind::unet;
    std::filesystem::path model;
    std::vector<Backend> backends{Backend::fp32, Backend::fp16, Backend::coopmat};
    std::pair<uint32_t, uint32_t> output{3840, 2160};
    double seconds = 60;
    uint32_t threads = 12;
    size_t rows = 3;
    std::string suggestions;
    std::vector<std::string> only;
    bool robust = false;
    bool no_statistics = false;
};

void on_threads(uint32_t count, const std::function<void()>& work) {
    std::vector<std::future<void>> workers(count);
    std::ranges::generate(workers, [&] { return std::async(std::launch::async, work); });
    std::ranges::for_each(workers, &std::future<void>::get);
}

Model choose_model(const Options& options) {
    if (!options.model.empty()) return *load_model(options.model);
    if (options.network == NetworkKind::layer_table) return *load_model(D4R_TABLE_MODEL);
    std::mt19937 random(1);
    return options.network == NetworkKind::unet ? test::random_trunk(random) : test::random_transformer(random);
}

void tune(const Options& options) {
    const Clock::time_point start = Clock::now();
    const auto elapsed = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
    const test::TestDevice device({.backend = std::ranges::max(options.backends),
                                   .validate = false,
                                   .robust = options.robust,
                                   .pipeline_statistics = !options.no_statistics});
    Bench bench(device);
    const Model model = choose_model(options);
    if (model.network == NetworkKind::direct) throw std::runtime_error("this model has no trunk to tune");
    const auto make_subject =
        std::array{unet_subject, transformer_subject, table_subject}.at(static_cast<size_t>(model.network) - 1);

    // The tests check the reference's tables. fp16's compile much sooner than fp32's.
    const Backend reference = std::min(std::ranges::max(options.backends), Backend::fp16);
    std::map<Backend, Search> searches;
    const auto add = [&](Backend backend) {
        const Target target = make_target(device.borrowed(), device.enabled(), backend);
        searches.try_emplace(backend, bench,
                             make_subject({&bench, &model, target, {options.output.first, options.output.second}}),
                             options.only, !options.no_statistics);
    };
    std::ranges::for_each(options.backends, add);
    if (!searches.contains(reference)) add(reference);
    on_threads(options.threads, [&] {
        for (auto& [backend, search] : searches) {
            while (search.build_seed()) {
            }
        }
    });
    searches.at(reference).make_reference();
    for (const Backend backend : options.backends) {
        searches.at(backend).measure_seeds();
        std::ifstream suggestions(options.suggestions);
        for (std::string row; std::getline(suggestions >> std::ws, row);) {
            if (!searches.at(backend).suggest(row)) fmt::print("{} does not fit {}\n", row, backend_name(backend));
        }
    }
    fmt::print("{}: searching after {:.1f} s\n", device.context().properties().core.deviceName, elapsed());

    // A candidate can take the driver minutes to build, so nothing waits for the last ones.
    const std::future<void> workers = std::async(std::launch::async, on_threads, options.threads, [&] {
        std::mt19937 random(std::random_device{}());
        while (elapsed() < options.seconds) {
            searches.at(options.backends[random() % options.backends.size()]).try_one(random);
        }
    });
    workers.wait_until(start + std::chrono::duration<double>(options.seconds));
    for (const Backend backend : options.backends) {
        fmt::print("== {}, times in microseconds\n", backend_name(backend));
        searches.at(backend).report(options.rows);
    }
    fmt::print("Done after {:.1f} s\n", elapsed());
    std::quick_exit(0);
}

}  // namespace
}  // namespace d4r::tune

int main(int argc, char** argv) try {
    using d4r::engine::Backend;
    using d4r::engine::NetworkKind;
    d4r::tune::Options options;
    CLI::App app("Searches for the fastest tiling of each dispatch of a network.");
    const std::map<std::string, NetworkKind> networks{
        {"unet", NetworkKind::unet}, {"transformer", NetworkKind::transformer}, {"table", NetworkKind::layer_table}};
    app.add_option("--network", options.network, "The network to tune; unet by default")
        ->transform(CLI::CheckedTransformer(networks));
    app.add_option("--model", options.model, "A model file, whose network is tuned in its place")
        ->excludes("--network");
    app.add_option("--only", options.only, "Dispatches to tune, by the names that are printed");
    const std::map<std::string, Backend> names{
        {"fp32", Backend::fp32}, {"fp16", Backend::fp16}, {"coopmat", Backend::coopmat}};
    app.add_option("--backend", options.backends, "Backends to tune; all by default")
        ->transform(CLI::CheckedTransformer(names));
    app.add_option("--output", options.output, "Output size, WxH")
        ->delimiter('x')
        ->check(CLI::Range(d4r::engine::min_output_size, d4r::engine::max_output_size));
    app.add_option("--seconds", options.seconds, "When to stop drawing candidates")->capture_default_str();
    app.add_option("--threads", options.threads, "Pipelines built at once")
        ->check(CLI::Range(1, 256))
        ->capture_default_str();
    app.add_option("--rows", options.rows, "Candidates shown for each dispatch")->capture_default_str();
    app.add_option("--try", options.suggestions, "A file of table rows to try first")->check(CLI::ExistingFile);
    app.add_flag("--robust", options.robust, "Turn buffer robustness on, as vkd3d-proton does");
    app.add_flag("--no-statistics", options.no_statistics, "For drivers that cannot report register counts");
    CLI11_PARSE(app, argc, argv);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    d4r::tune::tune(options);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "tune: %s\n", error.what());
    return 1;
}
