#include "tools/install/last_run.hpp"

#include <sstream>
#include <tuple>

#include "tools/client/files.hpp"

namespace d4r::install {
namespace {

constexpr uint64_t max_log_bytes = 16 << 20;

/// A line is "2026-01-31 20:15:00 [process] level: message".
struct Line {
    std::string date, clock, process, level, message;
};

std::optional<Line> parse(const std::string& text) {
    std::istringstream words(text);
    Line line;
    words >> line.date >> line.clock >> line.process >> line.level >> std::ws;
    std::getline(words, line.message, '\r');
    if (!line.process.starts_with('[') || !line.level.ends_with(':')) return std::nullopt;
    return line;
}

void add(LastRun& run, const Line& line) {
    constexpr std::string_view loaded = "loaded by ";
    constexpr std::string_view upscaling = "upscaling ";
    run.time = line.date + " " + line.clock;
    if (line.level == "error:" || line.level == "warning:") {
        run.errors.push_back(line.message);
    } else if (line.message.starts_with(loaded)) {
        run.program = line.message.substr(loaded.size());
    } else if (line.message.starts_with("d4r ")) {
        run.initialised = true;
    } else if (line.message.starts_with(upscaling)) {
        run.initialised = true;
        run.upscaling = line.message.substr(upscaling.size());
        run.lacked_features = line.message.find("no device feature is known") != std::string::npos;
    }
}

std::optional<LastRun> read_one(const fs::path& log) {
    if (!fs::is_regular_file(log)) return std::nullopt;
    const Bytes bytes = client::read_file(log, max_log_bytes);
    std::istringstream lines(std::string(bytes.begin(), bytes.end()));
    std::optional<LastRun> run;
    std::string process;
    for (std::string text; std::getline(lines, text);) {
        const std::optional<Line> line = parse(text);
        if (!line) continue;
        // Wine gives a game the same process number on each start.
        if (line->process != process || line->message.starts_with("loaded by ")) run = LastRun{.log = log};
        process = line->process;
        add(*run, *line);
    }
    return run;
}

}  // namespace

std::optional<LastRun> read_last_run(const std::vector<fs::path>& logs) {
    std::optional<LastRun> latest;
    for (const fs::path& log : logs) {
        const std::optional<LastRun> run = read_one(log);
        if (!run) continue;
        if (!latest || std::tie(run->time, run->initialised) > std::tie(latest->time, latest->initialised))
            latest = run;
    }
    return latest;
}

}  // namespace d4r::install
