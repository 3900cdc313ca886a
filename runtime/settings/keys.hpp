// Every setting's name, and how its value is read.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "runtime/settings/settings.hpp"

namespace d4r::runtime::settings {

using Warnings = std::vector<std::string>;

struct Value {
    std::string_view text;
    const std::filesystem::path& folder;  ///< where a relative path starts
};

struct Key {
    std::string_view name;
    const char* variable;
    std::string_view default_value;
    std::string expected;                               ///< completes "... is "
    std::function<bool(Settings&, const Value&)> read;  ///< false for a value that it does not take

    /// A bad value gives the default, and a warning that starts with `source`. An empty one changes nothing.
    void assign(Settings& settings, const Value& value, const std::string& source, Warnings& warnings) const;
};

[[nodiscard]] std::span<const Key> all_keys();

/// By its name or its variable's, whatever the case and the underscores. Null if there is none.
[[nodiscard]] const Key* find_key(std::string_view name);

struct Assignment {
    const Key* key;
    std::optional<std::string> value;
};

/// KEY or KEY=VALUE, from a command line. Throws std::invalid_argument for an unknown key or a bad value.
[[nodiscard]] Assignment read_assignment(std::string_view text);

/// In the user's folder for settings: under Wine, the Linux user's. Empty if there is none.
[[nodiscard]] std::filesystem::path user_file();

/// The D4R_* variables, in the order of all_keys().
using Variables = std::vector<std::string>;

[[nodiscard]] Variables read_variables();
void apply_variables(Settings& settings, const Variables& variables, Warnings& warnings);

}  // namespace d4r::runtime::settings
