// d4r config.
#include <fmt/format.h>

#include "runtime/settings/text.hpp"
#include "tools/client/files.hpp"
#include "tools/install/commands.hpp"
#include "tools/install/root.hpp"
#include "tools/install/settings_file.hpp"
#include "tools/install/survey.hpp"

namespace d4r::install {
namespace {

namespace settings = runtime::settings;

/// A file, and the program whose section counts in it.
struct Source {
    fs::path file;
    std::string executable;
};

std::vector<Source> sources_of(const fs::path& root) {
    const std::optional<Record> record = read_record(root);
    if (!record || record->settings.empty()) throw client::FileError(root, "has no d4r; install it first");
    const std::vector<Executable> programs = pick_executables(survey_game(root, *record), record->chosen_executable);
    std::vector<Source> sources;
    for (const auto& [folder, fingerprints] : record->settings) {
        const auto beside =
            std::ranges::find(programs, folder, [](const Executable& one) { return one.path.parent_path(); });
        sources.push_back({root / SettingsFile(root, folder, *record).place(),
                           (beside != programs.end() ? *beside : programs.front()).path.filename()});
    }
    return sources;
}

/// Where a line begins, counted from 1.
size_t start_of_line(std::string_view text, size_t number) {
    size_t at = 0;
    for (size_t line = 1; line < number; ++line) {
        at = text.find_first_of("\r\n", at);
        at += text.substr(at).starts_with("\r\n") ? 2 : 1;
    }
    return at;
}

/// Changes only the value in the line that counts. A new line goes before any program's section.
std::string with_value(std::string text, const Source& source, const settings::Key& key, const std::string& value) {
    runtime::Settings unused;
    settings::Warnings ignored;
    const auto lines = settings::apply_file(unused, text, "", source.executable, ignored).lines;
    if (const auto line = lines.find(&key); line != lines.end()) {
        const size_t first = text.find_first_of("=:", start_of_line(text, line->second.number)) + 1;
        const std::string_view rest = std::string_view(text).substr(first, text.find_first_of("\r\n", first) - first);
        size_t length = rest.size();
        for (const char* mark : {" ;", " #", "\t;", "\t#"}) length = std::min(length, rest.find(mark));
        return text.replace(first, length, value);
    }
    if (value.empty()) return text;
    const std::string ending = text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    const size_t top = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    const std::string opening = "[d4r]" + ending + "Version=1" + ending;
    if (text.size() == top) text += opening;
    const size_t at = text.substr(top).starts_with(opening) ? top + opening.size() : top;
    return text.insert(at, std::string(key.name) + "=" + value + ending);
}

void change(const Source& source, const std::vector<settings::Assignment>& changes) {
    std::optional<std::string> text = settings::read_file(source.file);
    if (!text || text->size() > settings::max_file_bytes || text->find('\0') != std::string::npos) {
        throw client::FileError(source.file, "is not UTF-8 text of up to 256 KiB, so it is left as it is");
    }
    for (const auto& [key, given] : changes) {
        const std::string value = given.value_or("");
        text = with_value(*text, source, *key, value);
        runtime::Settings unused;
        settings::Warnings ignored;
        const std::string kept = settings::apply_file(unused, *text, "", source.executable, ignored).lines[key].value;
        if (!value.empty() && kept != value) {
            throw client::Error(fmt::format(
                "d4r.ini cannot hold that value for {}: it is too long, or has a quote, a comment's mark or a line break",
                key->name));
        }
    }
    client::make_folder(source.file.parent_path());
    replace_file(fs::weakly_canonical(source.file), *text);
}

void show(const settings::Key& key, const std::vector<std::pair<fs::path, ReadSettings>>& files) {
    std::string value(key.default_value);
    std::string origin = "the default";
    for (const auto& [file, read] : files) {
        const auto line = read.values.lines.find(&key);
        if (line == read.values.lines.end() || line->second.value.empty()) continue;
        value = line->second.value;
        origin = fmt::format("{}, line {}", file.native(), line->second.number);
    }
    if (const char* given = std::getenv(key.variable); given && *given) {
        origin =
            fmt::format("the variable {}{}", key.variable, origin == "the default" ? "" : ", which hides " + origin);
        value = given;
    }
    if (runtime::Settings trial; !key.read(trial, {settings::trimmed(value), {}})) {
        origin = fmt::format("the default, since {} from {} is {}", value, origin, key.expected);
        value = key.default_value;
    }
    fmt::print("{:28} ; {}\n", fmt::format("{}={}", key.name, value), origin);
}

/// In a file it would start from that file's folder.
void make_path_absolute(settings::Assignment& word) {
    if (!word.value || word.value->empty() || word.value->starts_with("~/")) return;
    runtime::Settings trial;
    word.key->read(trial, {*word.value, fs::current_path()});
    for (const fs::path& path : {trial.model, trial.capture.folder, trial.pipeline_cache}) {
        if (path == fs::current_path() / *word.value) word.value = path.lexically_normal();
    }
}

}  // namespace

void config(const Options& options, const std::vector<std::string>& words) {
    std::vector<const settings::Key*> shown;
    std::vector<settings::Assignment> changes;
    for (const std::string& text : words) {
        settings::Assignment word = settings::read_assignment(text);
        make_path_absolute(word);
        shown.push_back(word.key);
        if (word.value) changes.push_back(word);
    }
    if (words.empty())
        std::ranges::transform(settings::all_keys(), std::back_inserter(shown), [](const auto& key) { return &key; });
    if (settings::user_file().empty()) throw client::Error("HOME is not set");
    const std::vector<Source> sources =
        options.game.empty() ? std::vector<Source>{{settings::user_file()}} : sources_of(find_root(options.game));
    for (const Source& source : sources) {
        if (!changes.empty()) change(source, changes);
    }
    const Source& own = sources.front();
    std::vector<std::pair<fs::path, ReadSettings>> files{
        {settings::user_file(), read_settings(settings::user_file(), own.executable)}};
    if (!options.game.empty()) files.emplace_back(own.file, read_settings(own.file, own.executable));
    for (const auto& [file, read] : files) {
        for (const std::string& warning : read.warnings)
            fmt::print(stderr, "d4r: {}: {}\n", file.parent_path().native(), warning);
    }
    for (const settings::Key* key : shown) show(*key, files);
}

void list_setting_names() {
    for (const settings::Key& key : settings::all_keys()) fmt::print("{}\n", key.name);
}

}  // namespace d4r::install
