#include "tools/install/last_run.hpp"

#include <set>
#include <sstream>

#include "tools/client/files.hpp"
#include "tools/install/names.hpp"

namespace d4r::install {
namespace {

namespace status = runtime::status;

constexpr uint64_t max_log_bytes = 16 << 20;

/// Release 0.1.0 kept no status, so its runs are read from its log, whose lines are
/// "2026-01-31 20:15:00 [process] level: message". Gives the last run, if that began after `since`.
std::optional<status::Run> read_released_log(const fs::path& log, const std::string& since) {
    if (!fs::is_regular_file(log)) return std::nullopt;
    const Bytes bytes = client::read_file(log, max_log_bytes);
    std::istringstream lines(std::string(bytes.begin(), bytes.end()));
    status::Run run;
    std::string began, last_process;
    for (std::string line; std::getline(lines, line);) {
        std::string date, clock, process, level, message;
        std::istringstream words(line);
        std::getline(words >> date >> clock >> process >> level >> std::ws, message, '\r');
        if (!process.starts_with('[') || !level.ends_with(':')) continue;
        // Wine gives a game the same process number on each start.
        if (process != last_process || message.starts_with("loaded by ")) {
            run = {};
            began.clear();
        }
        last_process = process;
        run.time = date.append(" ").append(clock);
        if (level == "error:" || level == "warning:") {
            run.errors.push_back({message, message.ends_with("(FeatureNotSupported)")});
            continue;
        }
        const auto take = [&](std::string_view start, std::string& rest) {
            if (!message.starts_with(start)) return;
            rest = message.substr(start.size());
            if (began.empty()) began = run.time;
        };
        take("loaded by ", run.program);
        take("d4r 0.1.0 on ", run.device);
        take("upscaling ", run.feature);
    }
    run.lacks_features = run.feature.find("no device feature is known") != std::string::npos;
    return !run.time.empty() && (since.empty() || began > since) ? std::optional(run) : std::nullopt;
}

}  // namespace

std::optional<LastRun> read_last_run(const std::vector<fs::path>& folders) {
    std::vector<LastRun> runs;
    for (const fs::path& folder : std::set(folders.begin(), folders.end())) {
        std::string last_change;
        std::error_code missing;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
            const auto run = entry.path().extension() == status::suffix ? status::read(entry) : std::nullopt;
            if (run) last_change = std::max(last_change, runs.emplace_back(LastRun{*run, folder}).time);
        }
        // A run's log may go on long after its status last changed, but it never begins after that.
        if (const auto released = read_released_log(folder / names::log, last_change))
            runs.push_back({*released, folder});
    }
    if (runs.empty()) return std::nullopt;
    // A game loads several of our libraries, and the one that came furthest speaks for the run.
    LastRun latest =
        std::ranges::max(runs, {}, [](const LastRun& run) { return std::pair(run.time, !run.device.empty()); });
    if (latest.process.empty()) return latest;
    return std::ranges::max(runs, {}, [&](const LastRun& run) {
        return std::tuple(run.process == latest.process, !run.feature.empty(), !run.errors.empty(), !run.device.empty(),
                          run.time);
    });
}

}  // namespace d4r::install
