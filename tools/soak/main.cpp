// Runs the library for long, and reports its memory, its time on the CPU and whether its output stays finite.
#include <CLI/CLI.hpp>

#include <cstdio>

#include "tools/soak/phases.hpp"

namespace {

template <typename Enum, size_t count>
CLI::CheckedTransformer by_name(const Enum (&values)[count]) {
    std::map<std::string, Enum> names;
    for (const Enum value : values) names.emplace(name(value), value);
    return CLI::CheckedTransformer(names, CLI::ignore_case);
}

}  // namespace

int main(int argc, char** argv) try {
    d4r::soak::Options options;
    std::string output = "1920x1080";
    CLI::App app("Runs the library for long, and reports its memory and its time on the CPU");
    app.add_option("--library", options.host.library, "libnvidia-ngx.so.1")->required();
    app.add_option("--device", options.host.device.gpu, "An index, or part of a name");
    app.add_option("--output", output, "WIDTHxHEIGHT")->capture_default_str();
    app.add_option("--preset", options.game.preset)->transform(by_name(d4r::ngx::all_presets));
    app.add_option("--backend", options.game.backend)->transform(by_name(d4r::ngx::all_backends));
    app.add_option("--frames", options.frames, "With a changing render size, three in flight")->capture_default_str();
    app.add_option("--rounds", options.rounds, "Of create, evaluate and release")->capture_default_str();
    app.add_flag("--calls", options.time_calls, "Also time each of the library's calls into the driver");
    CLI11_PARSE(app, argc, argv);
    options.game.output = d4r::client::parse_size(output);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    return d4r::soak::run(options) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "soak: %s\n", error.what());
    return 2;
}
