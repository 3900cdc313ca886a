#include "tools/install/launchers/vdf.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <vector>

#include "runtime/settings/text.hpp"

namespace d4r::install {
namespace {

constexpr size_t max_depth = 32;
constexpr size_t max_key_bytes = 256;

void drop_until(std::string_view& text, size_t place) {
    text.remove_prefix(std::min(place, text.size()));
}

/// Returns whether anything is left.
bool skip_blanks(std::string_view& text) {
    for (;;) {
        drop_until(text, text.find_first_not_of(" \t\r\n"));
        if (!text.starts_with("//")) return !text.empty();
        drop_until(text, text.find_first_of("\r\n"));
    }
}

std::string take_word(std::string_view& text) {
    if (!text.starts_with('"')) {
        std::string word(text.substr(0, text.find_first_of(" \t\r\n\"{}")));
        drop_until(text, word.size());
        return word;
    }
    std::string word;
    for (size_t at = 1; at < text.size(); ++at) {
        if (text[at] == '"') {
            drop_until(text, at + 1);
            return word;
        }
        if (text[at] == '\\' && text.find_first_of("\"\\", at + 1) == at + 1) ++at;
        word += text[at];
    }
    throw std::runtime_error("a quote is not closed");
}

}  // namespace

std::map<std::string, std::string> read_vdf(std::string_view text) {
    if (text.find('\0') != std::string_view::npos) throw std::runtime_error("it is not UTF-8 text");
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    std::map<std::string, std::string> values;
    std::vector<std::string> prefixes{""};
    std::optional<std::string> key;
    while (skip_blanks(text)) {
        if (text.front() == '{') {
            if (!key || prefixes.size() > max_depth) throw std::runtime_error("a { is out of place");
            prefixes.push_back(prefixes.back() + *key + "/");
            key.reset();
            text.remove_prefix(1);
        } else if (text.front() == '}') {
            if (key || prefixes.size() == 1) throw std::runtime_error("a } is out of place");
            prefixes.pop_back();
            text.remove_prefix(1);
        } else if (key) {
            values[prefixes.back() + *key] = take_word(text);
            key.reset();
        } else {
            key = runtime::settings::lower_case(take_word(text)).substr(0, max_key_bytes);
        }
    }
    if (key || prefixes.size() > 1 || values.empty()) throw std::runtime_error("it ends early");
    return values;
}

}  // namespace d4r::install
