#include "runtime/settings/file.hpp"

#include <ini.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <fstream>
#include <map>

#include "runtime/settings/text.hpp"

namespace d4r::runtime::settings {
namespace {

constexpr std::string_view format_version = "1";
constexpr size_t max_line_bytes = 197;  ///< inih's limit, as distributions build it
constexpr size_t max_warnings = 20;

struct Entry {
    std::string name, value;
};

/// inih gets one line at a time: of a whole text it would report only the first bad line, join an indented line to the
/// one before, and cut long names of programs short.
std::optional<Entry> parse_entry(const std::string& line) {
    const auto handler = [](void* user, const char* /*section*/, const char* name, const char* value) noexcept {
        try {
            *static_cast<std::optional<Entry>*>(user) = Entry{name, value};
            return 1;
        } catch (const std::exception&) {
            return 0;
        }
    };
    std::optional<Entry> entry;
    ini_parse_string(line.c_str(), handler, &entry);
    return entry;
}

/// Without its comment. Text that is copied from a web page may have spaces that do not break.
std::string bare_line(std::string_view typed) {
    std::string line(typed);
    for (size_t at = 0; (at = line.find("\xC2\xA0", at)) != std::string::npos;) line.replace(at, 2, " ");
    std::ranges::replace(line, '\t', ' ');
    line.insert(0, " ");
    return std::string(trimmed(line.substr(0, std::min(line.find(" ;"), line.find(" #")))));
}

/// Nothing if a quote is left open.
std::optional<std::string_view> unquoted(std::string_view value) {
    if (!value.starts_with('"') && !value.starts_with('\'')) return value;
    if (value.size() < 2 || value.back() != value.front()) return std::nullopt;
    return value.substr(1, value.size() - 2);
}

bool is_general(const std::string& section) {
    return section == "d4r" || section == "general";
}

class Reader {
public:
    Reader(const std::filesystem::path& folder, Warnings& warnings) : folder_(folder), warnings_(warnings) {}

    void read(const std::string& line) {
        ++line_number_;
        if (line.empty()) return;
        if (line.size() > max_line_bytes) {
            warn("the line is longer than " + std::to_string(max_line_bytes) + " bytes, and is ignored");
            if (line.starts_with('[')) section_.reset();
        } else if (line.starts_with('[')) {
            read_heading(line);
        } else if (const std::optional<Entry> entry = parse_entry(line)) {
            read_entry(*entry);
        } else {
            warn("\"" + line + "\" is not Key=Value, and is ignored");
        }
    }

    FileValues apply(Settings& settings, std::string_view executable) const {
        FileValues found;
        Warnings given_already;
        for (const std::string& section : {std::string(), program_name(executable)}) {
            for (const auto& [place, line] : values_) {
                if (place.first != section) continue;
                place.second->assign(settings, {line.value, folder_}, "", given_already);
                if (!line.value.empty() || !found.lines.contains(place.second)) found.lines[place.second] = line;
            }
        }
        for (const auto& [place, line] : values_) {
            const bool is_other = !place.first.empty() && place.first != program_name(executable);
            if (is_other && std::ranges::count(found.other_sections, place.first) == 0)
                found.other_sections.push_back(place.first);
        }
        return found;
    }

private:
    void read_heading(const std::string& line) {
        const size_t end = line.rfind(']');
        if (end == std::string::npos) {
            warn("\"" + line + "\" lacks its ], so the section is ignored");
            section_.reset();
        } else {
            const std::string name = line.substr(1, end - 1);
            section_ = is_general(lower_case(trimmed(name))) ? "" : program_name(name);
        }
    }

    void read_entry(const Entry& entry) {
        const std::optional<std::string_view> bare = unquoted(entry.value);
        if (!bare) {
            warn(entry.name + "=" + entry.value + " lacks its closing quote, and is ignored");
            return;
        }
        const std::string_view value = *bare;
        const Key* key = find_key(entry.name);
        if (key) {
            Settings trial;
            key->assign(trial, {value, folder_}, place() + entry.name, warnings_);
            if (!section_) return;
            FileValues::Line& line = values_[{*section_, key}];
            if (line.value.empty() || !value.empty()) {
                if (!line.value.empty() && line.value != value)
                    warn(entry.name + " is set twice in its section; using this one");
                line = {std::string(value), line_number_};
            }
        } else if (lower_case(entry.name) != "version") {
            warn(entry.name + " is no setting, and is ignored");
        } else if (value != format_version) {
            warn("Version=" + std::string(value) + " is not " + std::string(format_version) +
                 ", the format that this d4r reads; using the settings that it knows");
        }
    }

    [[nodiscard]] std::string place() const { return file_name + (" line " + std::to_string(line_number_)) + ": "; }
    void warn(const std::string& message) { warnings_.push_back(place() + message); }

    const std::filesystem::path& folder_;
    Warnings& warnings_;
    size_t line_number_ = 0;
    /// Empty for the general one. None after a broken heading: its keys were meant for one game, not for all.
    std::optional<std::string> section_ = "";
    std::map<std::pair<std::string, const Key*>, FileValues::Line> values_;  ///< by section and key
};

}  // namespace

std::string program_name(std::string_view typed) {
    typed = unquoted(trimmed(typed)).value_or(typed);
    std::string name = lower_case(trimmed(typed.substr(typed.find_last_of("/\\") + 1)));
    if (name.ends_with(".exe")) name.resize(name.size() - 4);
    return name;
}

std::optional<std::string> read_file(const std::filesystem::path& file) {
    std::error_code ignored;
    const std::filesystem::file_type type = std::filesystem::status(file, ignored).type();
    if (type == std::filesystem::file_type::not_found) return "";
    if (type != std::filesystem::file_type::regular) return std::nullopt;  // opening a pipe would hang
    std::ifstream stream(file, std::ios::binary);
    std::string text;
    std::array<char, 4096> piece{};
    while (stream && text.size() <= max_file_bytes) {
        stream.read(piece.data(), piece.size());
        text.append(piece.data(), static_cast<size_t>(stream.gcount()));
    }
    return stream || stream.eof() ? std::optional(text) : std::nullopt;
}

FileValues apply_file(Settings& settings, std::string_view text, const std::filesystem::path& folder,
                      std::string_view executable, Warnings& warnings) {
    if (text.size() > max_file_bytes) {
        warnings.push_back(file_name + std::string(" is larger than 256 KiB, and is ignored"));
        return {};
    }
    if (text.find('\0') != std::string_view::npos) {
        warnings.push_back(file_name + std::string(" is not UTF-8 text (UTF-16?), and is ignored; save it as UTF-8"));
        return {};
    }
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

    Reader reader(folder, warnings);
    while (!text.empty()) {
        const size_t end = std::min(text.find_first_of("\r\n"), text.size());
        reader.read(bare_line(text.substr(0, end)));
        text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
    }
    if (warnings.size() > max_warnings) {
        warnings.resize(max_warnings);
        warnings.push_back(file_name + std::string(" has more faults than these"));
    }
    return reader.apply(settings, executable);
}

}  // namespace d4r::runtime::settings
