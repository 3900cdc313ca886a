#include "runtime/settings/settings.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/immortal.hpp"
#include "runtime/location.hpp"
#include "runtime/log.hpp"
#include "runtime/settings/file.hpp"
#include "runtime/settings/hotkeys.hpp"
#include "runtime/settings/text.hpp"
#include "runtime/status.hpp"

namespace d4r::runtime {
namespace {

using settings::Variables;
using settings::Warnings;
/// Of the user's file, then the game's.
using Text = std::array<std::optional<std::string>, 2>;

constexpr std::chrono::milliseconds watch_interval(200);
/// Editors empty or remove a file before they write it, so a new text must stay for this long.
constexpr std::chrono::milliseconds settling_time(100);

struct Place {
    Place() {
        std::error_code ignored;
        file = std::filesystem::absolute(library_path().replace_filename(settings::file_name), ignored);
        // Games keep an upscaler's DLL in a folder of its own, and one file should serve all of our libraries.
        const std::filesystem::path by_program = executable_path().replace_filename(settings::file_name);
        if (!std::filesystem::exists(file, ignored) && std::filesystem::exists(by_program, ignored)) file = by_program;
    }

    std::filesystem::path file;
    std::filesystem::path user_file = settings::user_file();
    std::string executable = settings::utf8(executable_path().filename());
};

/// Found while the library is loaded: its path may be relative to a working folder that the game then leaves.
bool find_place() noexcept try { return !immortal<Place>().file.empty(); } catch (...) {
    return false;
}

[[maybe_unused]] const bool is_place_found = find_place();

Text read_text() {
    const auto& place = immortal<Place>();
    return {place.user_file.empty() ? "" : settings::read_file(place.user_file), settings::read_file(place.file)};
}

/// One reading of the files and the variables.
struct Reading {
    Reading(Text file_text, Variables all_variables) : text(std::move(file_text)), variables(std::move(all_variables)) {
        const auto& place = immortal<Place>();
        const settings::FileValues for_all = apply(text[0], place.user_file);
        for (std::string& warning : warnings) warning.insert(0, "for all games: ");
        const settings::FileValues own = apply(text[1], place.file);
        whole = from_file;
        settings::apply_variables(whole, variables, warnings);
        note_hidden(for_all);
        note_hidden(own);
        for (const std::string& section : own.other_sections) {
            notes.push_back("the section [" + section + "] is not for this program, " + place.executable);
        }
    }

    settings::FileValues apply(const std::optional<std::string>& content, const std::filesystem::path& file) {
        if (content)
            return settings::apply_file(from_file, *content, file.parent_path(), immortal<Place>().executable,
                                        warnings);
        warnings.push_back(settings::utf8(file) + " cannot be read, and is ignored");
        return {};
    }

    void note_hidden(const settings::FileValues& values) {
        for (const auto& [key, line] : values.lines) {
            const size_t index = key - settings::all_keys().data();
            if (index >= variables.size() || variables[index].empty()) continue;
            const std::array<std::string, 3> harmless{"", settings::lower_case(key->default_value),
                                                      settings::lower_case(variables[index])};
            if (std::ranges::count(harmless, settings::lower_case(line.value)) != 0) continue;
            notes.push_back("the variable " + std::string(key->variable) + " hides " + std::string(key->name) + "=" +
                            line.value + " in d4r.ini");
        }
    }

    Text text;
    Variables variables;
    Settings from_file, whole;
    Warnings warnings;
    std::vector<std::string> notes;  ///< of lines that are sound, and have no effect
};

struct Source {
    std::mutex mutex;
    std::shared_ptr<const Reading> latest = std::make_shared<Reading>(Text{"", ""}, Variables());
    settings::Presses presses;
    uint64_t edition = 0;  ///< counts the changes of the text, and the presses
    size_t followers = 0;
    bool is_watched = false;
};

std::shared_ptr<const Reading> latest_reading() {
    auto& source = immortal<Source>();
    const std::scoped_lock lock(source.mutex);
    return source.latest;
}

std::shared_ptr<const Reading> publish(Text text, Variables variables) {
    std::shared_ptr<const Reading> reading = latest_reading();
    if (reading->text == text && reading->variables == variables) return reading;
    reading = std::make_shared<Reading>(std::move(text), std::move(variables));
    log::set_verbosity(reading->whole.log);

    auto& source = immortal<Source>();
    const std::scoped_lock lock(source.mutex);
    if (source.latest->text != reading->text) {
        source.presses.forget();
        ++source.edition;
    }
    return source.latest = reading;
}

std::shared_ptr<const Settings> publish_and_warn(Text text, Variables variables = settings::read_variables()) {
    const std::shared_ptr<const Reading> reading = publish(std::move(text), std::move(variables));
    for (const std::string& warning : reading->warnings) log::warning(warning);
    for (const std::string& note : reading->notes) {
        log::info(note);
        status::note(note);
    }
    return {reading, &reading->whole};
}

void look_at_file() noexcept try {
    Text text = read_text();
    if (text == latest_reading()->text) return;
    std::this_thread::sleep_for(settling_time);
    if (read_text() != text) return;
    publish_and_warn(std::move(text), latest_reading()->variables);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): out of memory; the next look tries again
}

/// Nobody waits for this thread. It touches neither the game nor the GPU, and the library is never unloaded.
void watch() {
    auto& source = immortal<Source>();
    for (;;) {
        std::this_thread::sleep_for(watch_interval);
        {
            const std::scoped_lock lock(source.mutex);
            source.is_watched = source.followers > 0;
            if (!source.is_watched) return;
        }
        look_at_file();
    }
}

}  // namespace

std::shared_ptr<const Settings> load_settings() {
    return publish_and_warn(read_text());
}

std::shared_ptr<const Settings> recent_settings() {
    auto& source = immortal<Source>();
    std::unique_lock lock(source.mutex);
    const bool is_fresh = source.is_watched && source.followers > 0;
    const std::shared_ptr<const Reading> reading = source.latest;
    lock.unlock();
    return publish_and_warn(is_fresh ? reading->text : read_text());
}

Verbosity initial_verbosity() {
    return Reading(read_text(), settings::read_variables()).whole.log;
}

std::shared_ptr<const Settings> current_settings() {
    const std::shared_ptr<const Reading> reading = latest_reading();
    return {reading, &reading->whole};
}

SettingsFollower::SettingsFollower() {
    auto& source = immortal<Source>();
    std::unique_lock lock(source.mutex);
    variables_ = source.latest->variables;
    ++source.followers;
    if (std::exchange(source.is_watched, true)) return;
    lock.unlock();
    try {
        std::thread(watch).detach();
    } catch (const std::exception&) {
        log::warning("no thread can be started, so changes to d4r.ini apply only to new features");
        lock.lock();
        source.is_watched = false;
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has made the source
SettingsFollower::~SettingsFollower() {
    auto& source = immortal<Source>();
    const std::scoped_lock lock(source.mutex);
    --source.followers;
}

std::optional<Settings> SettingsFollower::news() {
    auto& source = immortal<Source>();
    const std::scoped_lock lock(source.mutex);
    if (source.presses.poll(source.latest->whole)) ++source.edition;
    if (source.edition == edition_) return std::nullopt;
    Settings settings = source.latest->from_file;
    Warnings given_already;
    settings::apply_variables(settings, variables_, given_already);
    source.presses.apply(settings);
    edition_ = source.edition;
    return settings;
}

}  // namespace d4r::runtime
