#include "runtime/status.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <unistd.h>
#endif

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <mutex>
#include <sstream>

#include "runtime/replace_file.hpp"

namespace d4r::runtime::status {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view first_line = "format=1";
/// A fault whose message holds a changing number would otherwise write the file on every frame.
constexpr size_t max_errors = 16;
constexpr size_t max_value_bytes = 1024;
constexpr uintmax_t max_file_bytes = 64 << 10;

std::string one_line(std::string_view text) {
    std::string line(text.substr(0, max_value_bytes));
    std::ranges::replace(line, '\n', ' ');
    return line;
}

std::string local_time() {
    const std::time_t now = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
    std::tm parts{};
#ifdef _WIN32
    localtime_s(&parts, &now);
#else
    localtime_r(&now, &parts);
#endif
    std::array<char, 32> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M:%S", &parts)};
}

std::string this_process() {
#ifdef _WIN32
    // Wine gives a game the same process number on each start.
    FILETIME created{}, other{};
    GetProcessTimes(GetCurrentProcess(), &created, &other, &other, &other);
    return std::to_string(uint64_t{created.dwHighDateTime} << 32U | created.dwLowDateTime);
#else
    return std::to_string(getpid());
#endif
}

void write(const fs::path& folder, const fs::path& file_name, const Run& run) {
    std::ostringstream file;
    file << first_line << "\ntime=" << local_time() << "\nprocess=" << this_process() << "\nprogram=" << run.program
         << "\ndevice=" << run.device << "\nfeature=" << run.feature
         << "\nlacks_features=" << (run.lacks_features ? "1\n" : "0\n");
    for (const Run::Error& each : run.errors)
        file << (each.is_unsupported ? "unsupported=" : "error=") << each.line << '\n';
    for (const std::string& note : run.notes) file << "note=" << note << '\n';
    replace_file(folder / file_name, file.str());
}

struct State {
    std::mutex mutex;
    fs::path installed_folder;
    fs::path file_name = suffix;
    Run run;
};

State& shared_state() {
    static auto* const instance = new State;  // never destroyed: at exit, a game's other threads may still call us
    return *instance;
}

void update(const auto& change) noexcept try {
    State& state = shared_state();
    const std::scoped_lock lock(state.mutex);
    const Run before = state.run;
    change(state);
    if (state.run == before) return;
    const fs::path folder = state.installed_folder.empty() ? user_folder() : state.installed_folder;
    if (!folder.empty()) write(folder, state.file_name, state.run);
} catch (...) {  // NOLINT(bugprone-empty-catch): a status that is lost must not cost the player the upscaler
}

}  // namespace

fs::path user_folder() {
#ifdef _WIN32
    if (const wchar_t* local = _wgetenv(L"LOCALAPPDATA")) return fs::path(local) / "d4r";
#else
    if (const char* state = std::getenv("XDG_STATE_HOME"); state && *state == '/') return fs::path(state) / "d4r";
    if (const char* home = std::getenv("HOME")) return fs::path(home) / ".local/state/d4r";
#endif
    return {};
}

std::optional<Run> read(const fs::path& file) {
    // Only a regular file has a size, so this also keeps us from waiting on a pipe.
    if (std::error_code failed; fs::file_size(file, failed) > max_file_bytes || failed) return std::nullopt;
    std::ifstream lines(file, std::ios::binary);
    if (std::string line; !std::getline(lines, line) || line != first_line) return std::nullopt;
    Run run;
    for (std::string line; std::getline(lines, line);) {
        const std::string key = line.substr(0, line.find('='));
        const std::string value = line.erase(0, key.size() + 1);
        if (key == "time") run.time = value;
        if (key == "process") run.process = value;
        if (key == "program") run.program = value;
        if (key == "device") run.device = value;
        if (key == "feature") run.feature = value;
        if (key == "note") run.notes.push_back(value);
        if (key == "lacks_features") run.lacks_features = value == "1";
        if (key == "error" || key == "unsupported") run.errors.push_back({value, key == "unsupported"});
    }
    return run.time.empty() ? std::nullopt : std::optional(run);
}

void name_library(const fs::path& file_name) noexcept {
    update([&](State& state) { (state.file_name = file_name) += suffix; });
}

void loaded(const fs::path& library_folder, std::string_view program) noexcept {
    update([&](State& state) {
        state.installed_folder = library_folder;
        state.run.program = one_line(program);
    });
}

void device(std::string_view name) noexcept {
    update([&](State& state) { state.run.device = one_line(name); });
}

void feature(std::string_view summary, bool lacks_features) noexcept {
    update([&](State& state) {
        state.run.feature = one_line(summary);
        state.run.lacks_features = lacks_features;
    });
}

void note(std::string_view line) noexcept {
    update([&](State& state) {
        std::vector<std::string>& notes = state.run.notes;
        if (notes.size() < max_errors && std::ranges::count(notes, one_line(line)) == 0)
            notes.push_back(one_line(line));
    });
}

void error(std::string_view line, bool is_unsupported) noexcept {
    update([&](State& state) {
        std::vector<Run::Error>& errors = state.run.errors;
        if (errors.size() == max_errors || std::ranges::count(errors, one_line(line), &Run::Error::line) != 0) return;
        errors.push_back({one_line(line), is_unsupported});
    });
}

}  // namespace d4r::runtime::status
