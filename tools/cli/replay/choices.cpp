#include "replay/choices.hpp"

#include <cstdlib>
#include <list>

#include "runtime/settings/keys.hpp"
#include "tools/client/error.hpp"

namespace d4r::cli {

void set_variable(const std::string& name, std::string_view value) {
    static auto* const kept = new std::list<std::string>;  // putenv does not copy
    putenv(kept->emplace_back(name + "=" + std::string(value)).data());
}

void export_settings(const std::vector<std::string>& settings) {
    namespace keys = runtime::settings;
    for (const keys::Key& key : keys::all_keys()) set_variable(key.variable, key.default_value);
    set_variable("D4R_BUDGET", "off");
    for (const std::string& setting : settings) {
        const auto [key, value] = keys::read_assignment(setting);
        if (!value) throw client::Error("--set takes KEY=VALUE, and not " + setting);
        set_variable(key->variable, *value);
    }
}

}  // namespace d4r::cli
