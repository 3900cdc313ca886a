// d4r games, and --all.
#include <fmt/ranges.h>

#include <atomic>
#include <future>
#include <mutex>
#include <nlohmann/json.hpp>
#include <thread>

#include "tools/client/error.hpp"
#include "tools/client/progress.hpp"
#include "tools/install/commands.hpp"
#include "tools/install/launch.hpp"
#include "tools/install/root.hpp"

namespace d4r::install {
namespace {

using names::Upscaler;

struct Finding {
    Game game;
    std::vector<std::string_view> upscalers;
    std::string_view verdict;
    std::string advice;
    bool has_record = false;
};

void judge(Finding& finding) {
    const std::optional<Record> record = read_record(finding.game.folder);
    const Survey survey = survey_game(finding.game.folder, record.value_or(Record()), Trust::record);
    Route route;
    for (const fs::path& library : survey.libraries)
        route.upscalers.insert(names::find_library(folded_name(library))->upscaler);
    route.upscalers.erase(Upscaler::dlss);
    if (!survey.dlss.empty()) finding.upscalers.emplace_back("dlss");
    if (route.upscalers.contains(Upscaler::fsr)) finding.upscalers.emplace_back("fsr");
    if (route.upscalers.contains(Upscaler::xess)) finding.upscalers.emplace_back("xess");
    const bool has_native_dlss = std::ranges::count(survey.dlss, Platform::native, platform_of_library) != 0;
    if (!survey.dlss.empty()) route.upscalers.insert(Upscaler::dlss);
    const std::string entry = survey.optiscaler.empty() ? route.menu_entries() : "what OptiScaler takes over";

    const auto conclude = [&](std::string_view verdict, std::string advice) {
        finding.verdict = verdict;
        finding.advice = std::move(advice);
    };
    if (!survey.anti_cheat.empty()) {
        conclude("anti-cheat",
                 record ? "Run d4r uninstall: changed files risk a ban" : "Leave it: changed files risk a ban");
    } else if (record) {
        conclude("installed", route.upscalers.empty() && survey.optiscaler.empty()
                                  ? "d4r doctor says if the game has loaded it"
                                  : "Choose " + entry + " in the game");
    } else if (route.upscalers.empty()) {
        conclude("no-upscaler", "It has no library of DLSS, FSR 3.1 or XeSS");
    } else if (route.is_only_ngx() && !has_native_dlss && survey.optiscaler.empty()) {
        conclude("needs-host", "Its DLSS wants NVIDIA's signature: add OptiScaler, then run d4r install");
    } else {
        conclude("ready", "Run d4r install, then choose " + entry);
    }
}

std::vector<Finding> survey_all() {
    std::vector<Finding> findings;
    for (const Game& game : known_games()) findings.push_back({game});
    for (const std::string& warning : launchers().warnings) fmt::print(stderr, "d4r: {}\n", warning);
    client::Progress progress("Looked at game", findings.size());
    std::atomic<size_t> next = 0;
    std::mutex mutex;
    const auto work = [&] {
        for (size_t index = 0; (index = next++) < findings.size();) {
            Finding& finding = findings[index];
            try {
                finding.has_record = is_present(finding.game.folder / names::record);
                judge(finding);
            } catch (const std::exception& error) {
                finding.verdict = finding.has_record ? "installed" : "no-upscaler";
                finding.advice = error.what();
            }
            const std::scoped_lock lock(mutex);
            progress.advance();
        }
    };
    std::vector<std::future<void>> workers(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
    for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
    for (std::future<void>& worker : workers) worker.get();
    return findings;
}

}  // namespace

void list_games(bool as_json) {
    using Json = nlohmann::ordered_json;
    const std::vector<Finding> findings = survey_all();
    if (as_json) {
        Json list = Json::array();
        for (const Finding& one : findings) {
            list.push_back({{"name", one.game.name},
                            {"path", one.game.folder.native()},
                            {"upscalers", one.upscalers},
                            {"verdict", one.verdict},
                            {"advice", one.advice}});
        }
        return fmt::print("{}\n", list.dump(-1, ' ', false, Json::error_handler_t::replace));
    }
    if (findings.empty())
        return fmt::print("Steam, Heroic and Lutris have no games here. d4r install also takes a folder.\n");
    size_t width = 0;
    for (const Finding& one : findings) width = std::clamp<size_t>(one.game.name.size(), width, 36);
    for (const Finding& one : findings) {
        fmt::print("{:{}}  {:13}  {:11}  {}\n", one.game.name, width, fmt::to_string(fmt::join(one.upscalers, " ")),
                   one.verdict, one.advice);
    }
}

void list_game_names() {
    for (const Game& game : known_games()) fmt::print("{}\n", game.name);
}

void for_all_games(void (*action)(const Options&), Options options) {
    size_t taken = 0;
    size_t failed = 0;
    for (const Finding& one : survey_all()) {
        if (action == install ? one.verdict != "ready" && one.verdict != "installed" : !one.has_record) continue;
        fmt::print("{}== {} ==\n", taken++ == 0 ? "" : "\n", one.game.name);
        options.game = one.game.folder;
        try {
            action(options);
        } catch (const std::exception& error) {
            std::fflush(stdout);
            fmt::print(stderr, "d4r: {}\n", error.what());
            ++failed;
        }
    }
    if (taken == 0) fmt::print("No game {}; d4r games says why.\n", action == install ? "is ready" : "has d4r");
    if (failed != 0) throw client::Error(fmt::format("that failed for {} of {} games", failed, taken));
}

}  // namespace d4r::install
