// The command line of d4r.
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cstdio>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"
#include "tools/client/files.hpp"
#include "tools/install/commands.hpp"

namespace d4r::cli {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;
constexpr uint32_t max_frames = 10'000;

/// `Path` is a path, or its UTF-8 text.
template <typename Path>
CLI::Option* add_path(CLI::App& command, const std::string& name, Path& path, const std::string& help) {
    return command.add_option_function<std::string>(
        name,
        [&path, name](const std::string& text) {
            if (text.empty()) throw CLI::ValidationError(name, "the path is empty");
            if constexpr (std::same_as<Path, std::string>) {
                path = text;
            } else {
                path = client::utf8_path(text);
            }
        },
        help);
}

CLI::Option* add_size(CLI::App& command, const std::string& name, client::Size& size, const std::string& help) {
    const auto store = [&size, name](const std::string& text) {
        try {
            size = client::parse_size(text);
        } catch (const client::Error& error) {
            throw CLI::ValidationError(name, error.what());
        }
    };
    return command.add_option_function<std::string>(name, store, help)->type_name("WxH")->default_str(to_string(size));
}

void add_count(CLI::App& command, const std::string& name, uint32_t& count, uint32_t least, const std::string& help) {
    command.add_option(name, count, help)
        ->type_name("N")
        ->check(CLI::Range(least, max_frames).description(""))
        ->capture_default_str();
}

/// One of `choices` by its name, in either case.
template <typename Target, typename Enum, size_t Count>
void add_choice(CLI::App& command, const std::string& option, Target& value, const Enum (&choices)[Count],
                const std::string& help) {
    const std::optional<Enum> initial = value;
    std::vector<std::string> names;
    for (const Enum choice : choices) names.emplace_back(name(choice));
    const auto store = [&value, &choices](const std::string& text) {
        value = *std::ranges::find(choices, text, [](Enum choice) { return name(choice); });
    };
    command.add_option_function<std::string>(option, store, help)
        ->type_name(fmt::to_string(fmt::join(names, "|")))
        ->transform(CLI::IsMember(names, CLI::ignore_case).description(""))
        ->default_str(initial ? std::string(name(*initial)) : "as recorded");
}

/// Without --render, the render size is half of the output size.
void add_sizes(CLI::App& command, client::FeatureDesc& game) {
    const CLI::Option* render =
        add_size(command, "--render", game.render, "Size of the input [half of the output]")->default_str("");
    add_size(command, "--output", game.output, "Size of the result, from 32x32 to 8192x8192");
    command.parse_complete_callback([render, &game] {
        if (render->empty()) game.render = {(game.output.width + 1) / 2, (game.output.height + 1) / 2};
    });
}

template <typename Wishes>
void add_upscaler(CLI::App& command, Wishes& wishes) {
    add_choice(command, "--preset", wishes.preset, ngx::all_presets, "The network");
    add_choice(command, "--backend", wishes.backend, ngx::all_backends,
               "The kernels; auto is the fastest that the device can run");
    command.add_option("--model", wishes.model, "A model file of your own, in place of a preset's")
        ->type_name("FILE")
        ->check(CLI::ExistingFile.description(""));
}

void add_host(CLI::App& command, client::HostOptions& host) {
    command.add_option("--device", host.device.gpu, "GPU by index or by part of its name [a discrete one first]")
        ->type_name("GPU");
    add_path(command, "--library", host.library, "The library to load [the one that came with this program]")
        ->type_name("FILE");
    command.add_flag("-v,--verbose", host.echo_log, "Show the library's log");
}

void add_common(CLI::App& command, client::HostOptions& host, client::FeatureDesc& game) {
    // A score or a time is of one preset, so `auto` goes by the clock only on request.
    command.preparse_callback([](size_t /*arguments*/) {
        if (!std::getenv("D4R_BUDGET")) set_variable("D4R_BUDGET", "off");
    });
    add_upscaler(command, game);
    add_choice(command, "--abi", host.front, client::all_fronts,
               "The calls to make: NGX's, FidelityFX's, XeSS's or d4r's own");
    command.add_flag("--auto-exposure", game.auto_exposure, "Let the library meter each frame, in place of exposure 1");
    add_host(command, host);
}

/// A game that knows nothing of d4r's keys leaves it to the layer to prove what its device can do.
void add_game_kind(CLI::App& command, client::HostOptions& host) {
    add_choice(command, "--api", host.device.api, client::all_apis, "The graphics API to make the calls with");
    command.add_flag_callback(
        "--plain-device", [&host] { host.device.features = 0; },
        "Enable no optional Vulkan feature, as a game that does not know d4r");
}

void add_demo(CLI::App& app) {
    const auto options = std::make_shared<DemoOptions>();
    CLI::App& command = *app.add_subcommand("demo", "Upscale a built-in moving scene and write a side-by-side PNG");
    add_path(command, "-o,--picture", options->picture, "Where to write the PNG")
        ->type_name("FILE")
        ->default_str(client::to_string(options->picture));
    add_sizes(command, options->game);
    add_count(command, "--frames", options->frames, 1, "Frames to play; the last one is shown");
    command.add_flag("--still", options->still, "Stop the camera and the ball");
    command.add_flag_callback("--ldr", [options] { options->game.hdr = false; }, "Tone-map before upscaling");
    add_common(command, options->host, options->game);
    add_game_kind(command, options->host);
    command.footer("Example: d4r demo --render 320x180 --output 960x540 -o street.png");
    command.final_callback([options] { demo(*options); });
}

void add_upscale(CLI::App& app) {
    const auto options = std::make_shared<UpscaleOptions>();
    CLI::App& command = *app.add_subcommand("upscale", "Upscale a sequence of EXR frames, or score the result");
    add_path(command, "SEQUENCE", options->sequence, "Folder that holds a sequence.json, or that file itself")
        ->type_name("")
        ->required();
    add_path(command, "-o,--folder", options->folder, "Write DIR/output-NNN.exr for every frame")->type_name("DIR");
    command.add_flag("--score", options->score, "Print psnr, psnr_early and tpsnr against the references, as JSON");
    command.add_flag_callback(
        "--no-depth", [options] { options->game.motion_at_render_size = false; },
        "Give no depth, and dilated motion at the output size, as Unreal does to XeSS");
    add_common(command, options->host, options->game);
    add_game_kind(command, options->host);
    command.footer(
        "Example: d4r upscale my-sequence -o out --preset E\ndocs/formats.md describes the sequence format.");
    command.final_callback([options] {
        if (options->folder.empty() && !options->score) throw CLI::RequiredError("-o DIR or --score");
        upscale(*options);
    });
}

void add_bench(CLI::App& app) {
    const auto options = std::make_shared<BenchOptions>();
    CLI::App& command = *app.add_subcommand("bench", "Measure GPU time, memory and CPU time per frame");
    add_sizes(command, options->game);
    command.add_flag("--robust", options->host.device.robust,
                     "Turn on robust buffer and image access, as vkd3d-proton does");
    command.add_flag("--json", options->json, "Print one line of JSON");
    add_count(command, "--warm-up", options->warm_up_frames, 0, "Frames to run before the timed ones");
    add_count(command, "--frames", options->timed_frames, 1, "Timed frames; each figure is their median");
    add_common(command, options->host, options->game);
    command.footer("Example: d4r bench --preset E --backend fp16 --render 1280x720 --output 2560x1440");
    command.final_callback([options] { bench(*options); });
}

runtime::capture::FrameRange parse_frames(const std::string& text) {
    const size_t dash = text.find('-');
    const auto number = [&](std::string_view digits) {
        uint32_t value = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
        if (error != std::errc{} || end != digits.data() + digits.size() || value > max_frames) {
            throw CLI::ValidationError("--frames", text + " is not a range such as 10-20, within 0-10000");
        }
        return value;
    };
    const runtime::capture::FrameRange frames{number(text.substr(0, dash)), number(text.substr(dash + 1))};
    if (frames.first > frames.last) throw CLI::ValidationError("--frames", text + " ends before it begins");
    return frames;
}

void add_replay(CLI::App& app) {
    const auto options = std::make_shared<ReplayOptions>();
    CLI::App& command = *app.add_subcommand("replay", "Make a capture's calls again, and compare with its output");
    add_path(command, "CAPTURE", options->capture, "A .d4rc file, or a folder that holds one")
        ->type_name("")
        ->required();
    CLI::Option* folder =
        add_path(command, "-o,--folder", options->folder, "Write DIR/output-NNN.exr and DIR/recorded-NNN.exr")
            ->type_name("DIR");
    CLI::Option* json = command.add_flag("--json", options->json, "Print one line of JSON");
    add_path(command, "--png", options->png_folder,
             "Write DIR/frame-NNN.png: the input, the recorded output and the replay")
        ->type_name("DIR");
    command.add_option("--set", options->choices.settings, "A setting, as in d4r.ini; may be repeated")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    command
        .add_option_function<std::string>(
            "--frames", [options](const std::string& text) { options->frames = parse_frames(text); },
            "Only these frames, counted from 0")
        ->type_name("A-B");
    add_path(command, "--cut", options->cut, "Only write those frames to a new capture; needs no GPU")
        ->type_name("FILE");
    command.add_flag("--list", options->list, "Only print the calls and their parameters; needs no GPU")
        ->excludes(folder, json);
    add_upscaler(command, options->choices);
    add_host(command, options->host);
    command.footer(
        "Example: d4r replay game.d4rc -o out --preset M\ndocs/troubleshooting.md says how to record a capture.");
    command.final_callback([options] { replay(*options); });
}

#ifndef _WIN32
CLI::Option* add_game(CLI::App& command, const std::string& name, install::Options& options) {
    return add_path(command, name, options.game, "A part of the game's name, its Steam id, or its folder")
        ->type_name("");
}

void add_game_commands(CLI::App& app) {
    const auto options = std::make_shared<install::Options>();
    const auto add = [&](const char* name, void (*action)(const install::Options&), const char* help) -> CLI::App& {
        CLI::App& command = *app.add_subcommand(name, help);
        const bool changes = action != install::doctor;
        CLI::Option* game = add_game(command, "GAME", *options);
        CLI::Option* all = command
                               .add_flag("--all", action == install::install ? "Every game that is ready, or has d4r"
                                                                             : "Every game that has d4r")
                               ->excludes(game);
        if (changes) command.add_flag("--dry-run", options->dry_run, "Show the changes, and make none");
        command.footer(fmt::format("Example: d4r {} 'my game'", name));
        return *command.final_callback([=] {
            if (changes && game->empty() && all->empty()) throw CLI::RequiredError("GAME or --all");
            all->empty() ? action(*options) : install::for_all_games(action, *options);
        });
    };
    CLI::App& games =
        *app.add_subcommand("games", "List the games of Steam, Heroic and Lutris, and what d4r can do for each");
    const CLI::Option* json = games.add_flag("--json", "Print one line of JSON");
    games.final_callback([json] { install::list_games(!json->empty()); });
    CLI::App& command = add("install", install::install, "Put d4r into a game, and print its launch options");
    add_path(command, "--exe", options->executable, "The game's program, from its folder [found by itself]")
        ->type_name("FILE")
        ->excludes("--all");
    add("uninstall", install::uninstall, "Take d4r out of a game, and put the originals back");
    add("doctor", install::doctor, "Check the GPU, the layer, a game's files and its last run, and name each fix");
    app.add_subcommand("run", "The launch option, as d4r run %command%: repairs the install, then becomes the game")
        ->final_callback([] { throw CLI::RequiredError("A command"); });
}

void add_player_commands(CLI::App& app) {
    const auto options = std::make_shared<install::Options>();
    const auto words = std::make_shared<std::vector<std::string>>();
    CLI::App& config = *app.add_subcommand("config", "Show or change settings, for all games or for one");
    add_game(config, "--game", *options)->type_name("GAME");
    config.add_option("SETTINGS", *words, "KEY shows one, KEY=VALUE changes it, and KEY= unsets it")->type_name("");
    config.footer("Example: d4r config --game 'my game' Compare=split");
    config.final_callback([=] { install::config(*options, *words); });

    const auto archive = std::make_shared<std::filesystem::path>("d4r-report.tar.gz");
    CLI::App& report = *app.add_subcommand("report", "Pack what a bug report needs, without your name in any path");
    add_game(report, "GAME", *options);
    add_path(report, "-o,--archive", *archive, "Where to write it")->type_name("FILE")->default_str(*archive);
    report.final_callback([=] { install::write_report(*options, *archive); });

    CLI::App& setup = *app.add_subcommand("setup", "Put d4r on the PATH, with completion for bash and fish");
    const CLI::Option* remove = setup.add_flag("--remove", "Take it off again");
    setup.final_callback([remove] { remove->empty() ? install::set_up() : install::take_down(); });

    // For those shells: what can follow a subcommand, a line each.
    CLI::App& complete = *app.add_subcommand("complete")->group("")->allow_extras();
    complete.final_callback([&app, &complete] {
        const std::vector<std::string> typed = complete.remaining();
        for (CLI::App* command : app.get_subcommands([](CLI::App* one) { return !one->get_group().empty(); })) {
            if (typed.empty()) fmt::print("{}\n", command->get_name());
            if (typed.empty() || typed.front() != "for-" + command->get_name()) continue;
            for (const CLI::Option* option : command->get_options()) {
                for (const std::string& name : option->get_lnames()) fmt::print("--{}\n", name);
            }
            if (command->get_option_no_throw("GAME")) install::list_game_names();
            if (command->get_name() == "config") install::list_setting_names();
        }
    });
}
#endif

int fail(const char* message, int status) {
    std::fprintf(stderr, "d4r: %s%s\n", message, status == exit_usage ? " (see --help)" : "");
    return status;
}

int run(int argc, char** argv) {
#ifndef _WIN32
    // The game's arguments are not ours to parse.
    if (argc > 2 && argv[1] == std::string_view("run") && argv[2] != std::string_view("--help")) {
        return install::run_game(argv + (argv[2] == std::string_view("--") ? 3 : 2));
    }
#endif
    CLI::App app("An open upscaler for games with FSR, XeSS or DLSS: try it, measure it, or put it into a game.",
                 "d4r");
    app.set_version_flag("--version", "d4r " D4R_VERSION);
    app.require_subcommand(0, 1);
#ifndef _WIN32
    add_game_commands(app);
    add_player_commands(app);
#endif
    add_demo(app);
    add_upscale(app);
    add_bench(app);
    add_replay(app);
    app.footer("d4r SUBCOMMAND --help lists a subcommand's options.");
    try {
        app.parse(argc, app.ensure_utf8(argv));
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        return fail(error.what(), exit_usage);
    }
    if (app.get_subcommands().empty()) {
        std::fputs(app.help().c_str(), stderr);
        return exit_usage;
    }
    return std::fflush(stdout) == 0 ? 0 : fail("cannot write to standard output", exit_failure);
}

}  // namespace
}  // namespace d4r::cli

int main(int argc, char** argv) {
    using namespace d4r::cli;
    try {
        return run(argc, argv);
    } catch (const std::bad_alloc&) {
        return fail("out of memory", exit_failure);
    } catch (const std::exception& error) {
        return fail(error.what(), exit_failure);
    }
}
