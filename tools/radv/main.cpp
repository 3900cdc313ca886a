// Compiles the engine's pipelines with RADV for one GPU, and checks the code. See docs/radeon.md.
#include "tools/gpu/disguise.hpp"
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
    bool as_nvidia = false;
    bool spills_only = false;
};

Interceptor intercept(const client::VulkanDevice& device, const CompileOptions& options, bool as_nvidia) {
    const PFN_vkGetInstanceProcAddr load =
        as_nvidia ? test::disguised_loader({test::pose_as_nvidia}) : vkGetInstanceProcAddr;
    return {{device.instance(), device.gpu(), device.handle(), load, vkGetDeviceProcAddr}, options};
}

/// With the disguise if they were made without it, and the other way round. It compiles none.
bool are_chosen_again(const std::deque<Kernel>& kernels, const Options& options) {
    const client::VulkanDevice device({});
    Interceptor interceptor = intercept(device, {.only = "no kernel"}, !options.as_nvidia);
    std::ignore = record_frames(interceptor, device);
    const auto identity = [](const Kernel& kernel) {
        return std::tie(kernel.name, kernel.constants, kernel.required_lanes);
    };
    return std::ranges::equal(kernels, interceptor.kernels(), {}, identity, identity);
}

/// Returns whether every kernel passes.
bool report(const Options& options) {
    const auto compile = [&](const client::VulkanDevice& device, std::string_view kind) {
        CompileOptions chosen = options.compile;
        if (!chosen.listing.empty()) {
            chosen.listing /= kind;
            std::filesystem::create_directories(chosen.listing);
        }
        return intercept(device, chosen, options.as_nvidia);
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
    bool passed = are_chosen_again(plain, options);
    if (!passed) fmt::print("FAILED: NVIDIA's vendor and name change the pipelines\n");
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
    for (size_t i = 0; i < plain.size(); ++i) {
        if (!plain[i].compiled) {
            continue;
        }
        for (const std::string& rule : (options.spills_only ? spills : broken_rules)(plain[i], robust.at(i))) {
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
    app.add_flag("--as-nvidia", options.as_nvidia, "Compile with NVIDIA's vendor and name, as Proton can give a GPU");
    app.add_flag("--spills-only", options.spills_only, "Check none of the rules that are RDNA's own");
    CLI11_PARSE(app, argc, argv);
    return d4r::radv::report(options) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "radv: %s\n", error.what());
    return 2;
}
