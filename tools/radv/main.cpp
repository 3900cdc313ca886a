// Compiles the engine's pipelines with RADV for one GPU, and checks the code. See docs/radeon.md.
#include "tools/radv/rules.hpp"
#include "tools/radv/tables.hpp"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <algorithm>

namespace d4r::radv {
namespace {

struct Options {
    CompileOptions compile;
    bool every_kernel = false;
    bool deck = false;
};

/// Returns whether every kernel passes.
bool report(const Options& options) {
    const auto compile = [&](const client::VulkanDevice& device, std::string_view kind) {
        CompileOptions chosen = options.compile;
        if (!chosen.listing.empty()) {
            chosen.listing /= kind;
            std::filesystem::create_directories(chosen.listing);
        }
        return Interceptor(
            {device.instance(), device.gpu(), device.handle(), vkGetInstanceProcAddr, vkGetDeviceProcAddr}, chosen);
    };
    const std::deque<Kernel> plain = [&] {
        const client::VulkanDevice device({.pipeline_statistics = true});
        Interceptor interceptor = compile(device, "plain");
        std::ignore = record_frames(interceptor, device);
        return interceptor.kernels();
    }();
    if (std::ranges::none_of(plain, &Kernel::compiled)) {
        throw std::runtime_error("no kernel has '" + options.compile.only + "' in its name");
    }
    const client::VulkanDevice device({.robust = true, .pipeline_statistics = true});
    Interceptor interceptor = compile(device, "robust");
    const std::vector<RecordedFrame> frames = record_frames(interceptor, device);
    const std::deque<Kernel>& robust = interceptor.kernels();

    fmt::print("## {}\n", device.name());
    (options.every_kernel ? print_kernels : print_shaders)(plain, robust);
    if (options.deck) {
        print_deck_estimate(frames);
    }
    fmt::print("\n");
    bool passed = true;
    for (size_t i = 0; i < plain.size(); ++i) {
        if (!plain[i].compiled) {
            continue;
        }
        for (const std::string& rule : broken_rules(plain[i], robust.at(i))) {
            fmt::print("FAILED: {}\n", rule);
            passed = false;
        }
    }
    return passed;
}

}  // namespace
}  // namespace d4r::radv

int main(int argc, char** argv) try {
    d4r::radv::Options options;
    CLI::App app("Compiles the engine's pipelines with RADV, and checks the code. ./dev radv runs it for each GPU.");
    app.add_option("--only", options.compile.only, "Only kernels with this in their names, such as E.unet or _halves");
    app.add_option("--listings", options.compile.listing, "A folder for each kernel's assembly");
    app.add_flag("--kernels", options.every_kernel, "A row for each pipeline, not for each shader");
    app.add_flag("--deck", options.deck, "Estimate a Steam Deck's time from this GPU's code");
    CLI11_PARSE(app, argc, argv);
    return d4r::radv::report(options) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "radv: %s\n", error.what());
    return 2;
}
