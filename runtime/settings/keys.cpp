#include "runtime/settings/keys.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <stdexcept>

#include "runtime/immortal.hpp"
#include "runtime/settings/hotkeys.hpp"
#include "runtime/settings/text.hpp"

namespace d4r::runtime {
namespace settings {
namespace {

namespace fs = std::filesystem;

template <typename T>
using Words = std::vector<std::pair<std::string_view, T>>;

constexpr double max_ratio = 4;
constexpr uint32_t max_capture_frames = 10000;
constexpr uint32_t max_capture_mib = 65536;

std::string variable_text(const char* name) {
#ifdef _WIN32
    const wchar_t* text = _wgetenv(fs::path(name).c_str());
    return text ? utf8(text) : "";
#else
    const char* text = std::getenv(name);
    return text ? text : "";
#endif
}

fs::path to_path(std::string_view text) {
    return std::u8string(text.begin(), text.end());
}

fs::path under(const char* variable, const char* folder) {
    const fs::path root = to_path(variable_text(variable));
    return root.is_absolute() ? root / folder : "";
}

/// Under Wine it is the Linux user's.
fs::path home_folder() {
#ifdef _WIN32
    constexpr std::string_view prefix = "\\??\\", without_drive = "unix";
    std::string home = variable_text("WINEHOMEDIR");
    if (!home.starts_with(prefix)) return to_path(variable_text("USERPROFILE"));
    home.erase(0, prefix.size());
    return to_path(home.starts_with(without_drive) ? home.substr(without_drive.size()) : home);
#else
    return to_path(variable_text("HOME"));
#endif
}

fs::path config_folder() {
    // Wine 10 gives its own name to each of the host's XDG variables.
    for (const char* variable : {"XDG_CONFIG_HOME", "WINE_HOST_XDG_CONFIG_HOME"}) {
        if (const std::string folder = variable_text(variable); folder.starts_with('/')) return to_path(folder);
    }
    return home_folder().empty() ? "" : home_folder() / ".config";
}

/// Found once, on the game's thread: the file's watcher must not read variables that the game may be changing.
struct UserFolders {
    fs::path home = home_folder();
    fs::path config = config_folder();
#ifdef _WIN32
    fs::path cache = under("LOCALAPPDATA", "d4r\\pipelines");
#else
    fs::path chosen = under("XDG_CACHE_HOME", "d4r/pipelines");
    fs::path cache = chosen.empty() ? under("HOME", ".cache/d4r/pipelines") : chosen;
#endif
};

template <typename T>
std::optional<T> look_up(const Words<T>& words, std::string_view text) {
    for (const auto& [word, value] : words) {
        if (lower_case(word) == lower_case(text)) return value;
    }
    return std::nullopt;
}

std::optional<bool> read_switch(std::string_view text) {
    return look_up<bool>({{"on", true},
                          {"true", true},
                          {"yes", true},
                          {"1", true},
                          {"off", false},
                          {"false", false},
                          {"no", false},
                          {"0", false}},
                         text);
}

bool is_auto(std::string_view text) {
    return lower_case(text) == "auto";
}

bool is_off(std::string_view text) {
    return read_switch(text) == false;
}

/// No setting reaches a thousand and has a fraction too, so a comma can only be a decimal one.
template <typename T>
std::optional<T> read_number(std::string_view typed, T least, T most) {
    std::string text(typed.substr(typed.starts_with('+') ? 1 : 0));
    std::ranges::replace(text, ',', '.');
    T number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc{} && end == text.data() + text.size() && number >= least && number <= most) return number;
    return std::nullopt;
}

template <typename Target, typename T>
bool store(Target& target, const std::optional<T>& value) {
    if (value) target = *value;
    return value.has_value();
}

fs::path read_path(const Value& value) {
    if (is_off(value.text)) return {};
    if (value.text.starts_with("~/")) return immortal<UserFolders>().home / to_path(value.text.substr(2));
    const fs::path path = to_path(value.text);
    // Wine takes a Linux path as it is, but not with a drive letter put before it.
    return path.has_root_directory() ? path : value.folder / path;
}

/// The first word is the default.
template <typename T>
Key choice(std::string_view name, const char* variable, T Settings::* member, const Words<T>& words) {
    std::string expected;
    for (const auto& word : words) expected += (expected.empty() ? "none of " : ", ") + std::string(word.first);
    return {name, variable, words.front().first, expected, [=](Settings& settings, const Value& value) {
                return store(settings.*member, look_up(words, value.text));
            }};
}

template <typename T>
Words<T> named(std::span<const std::string_view> names) {
    Words<T> words;
    for (const std::string_view word : names) words.emplace_back(word, static_cast<T>(words.size()));
    return words;
}

Key on_or_off(std::string_view name, const char* variable, bool Settings::* member) {
    return {name, variable, "off", "not on or off",
            [=](Settings& settings, const Value& value) { return store(settings.*member, read_switch(value.text)); }};
}

Key hotkey(std::string_view name, const char* variable, Hotkey Settings::* member) {
    return {name, variable, "off", "not off or a key such as F9, Home or Ctrl+P",
            [=](Settings& settings, const Value& value) {
                return store(settings.*member, lower_case(value.text) == "off" ? Hotkey{} : read_hotkey(value.text));
            }};
}

Key ratio(std::string_view name, const char* variable, Mode mode) {
    return {name, variable, "auto", "not auto or a number from 1 to 4", [=](Settings& settings, const Value& value) {
                std::optional<double>& target = settings.ratios.at(static_cast<size_t>(mode));
                target = read_number(value.text, 1.0, max_ratio);
                return target || is_auto(value.text);
            }};
}

Key forced_flag(std::string_view name, const char* variable, uint32_t bit) {
    return {name, variable, "auto", "not auto, on or off", [=](Settings& settings, const Value& value) {
                const std::optional<bool> forced = read_switch(value.text);
                settings.flags.on &= ~bit;
                settings.flags.off &= ~bit;
                if (forced) (*forced ? settings.flags.on : settings.flags.off) |= bit;
                return forced || is_auto(value.text);
            }};
}

bool read_sharpness(Settings& settings, const Value& value) {
    return store(settings.sharpness, read_number(is_off(value.text) ? "0" : value.text, 0.0F, 1.0F));
}

bool read_budget(Settings& settings, const Value& value) {
    return store(settings.budget_ms, is_off(value.text) ? 0 : read_number(value.text, 0.1, 100.0));
}

bool read_log(Settings& settings, const Value& value) {
    using enum Verbosity;
    return store(settings.log, look_up<Verbosity>({{"off", off},
                                                   {"critical", critical},
                                                   {"error", error},
                                                   {"err", error},
                                                   {"warning", warning},
                                                   {"warn", warning},
                                                   {"info", info},
                                                   {"debug", debug},
                                                   {"trace", trace}},
                                                  value.text));
}

/// "on" would otherwise name a folder, which nobody means.
bool store_path(fs::path& target, const Value& value) {
    if (read_switch(value.text) == true) return false;
    target = read_path(value);
    return true;
}

bool read_pipeline_cache(Settings& settings, const Value& value) {
    if (is_auto(value.text) || !store_path(settings.pipeline_cache, value)) {
        settings.pipeline_cache = Settings::default_pipeline_cache();
    }
    return true;
}

struct Table {
    std::vector<Key> keys{
        choice("Preset", "D4R_PRESET", &Settings::preset, named<Preset>(preset_names)),
        {"Budget", "D4R_BUDGET", "2", "not off or a number of milliseconds from 0.1 to 100", read_budget},
        {"Sharpness", "D4R_SHARPNESS", "0", "not a number from 0 to 1", read_sharpness},
        on_or_off("Indicator", "D4R_INDICATOR", &Settings::indicator),
        choice("Compare", "D4R_COMPARE", &Settings::compare, {{"off", false}, {"split", true}}),
        hotkey("PresetKey", "D4R_PRESET_KEY", &Settings::preset_key),
        hotkey("CompareKey", "D4R_COMPARE_KEY", &Settings::compare_key),
        hotkey("IndicatorKey", "D4R_INDICATOR_KEY", &Settings::indicator_key),
        choice("DebugView", "D4R_DEBUG_VIEW", &Settings::view,
               {{"off", engine::View::picture},
                {"motion", engine::View::motion},
                {"depth", engine::View::depth},
                {"rejection", engine::View::rejection}}),
        {"Log", "D4R_LOG", "info", "not off, error, warning, info or debug", read_log},

        ratio("RatioUltraQuality", "D4R_RATIO_ULTRA_QUALITY", Mode::ultra_quality),
        ratio("RatioQuality", "D4R_RATIO_QUALITY", Mode::quality),
        ratio("RatioBalanced", "D4R_RATIO_BALANCED", Mode::balanced),
        ratio("RatioPerformance", "D4R_RATIO_PERFORMANCE", Mode::performance),
        ratio("RatioUltraPerformance", "D4R_RATIO_ULTRA_PERFORMANCE", Mode::ultra_performance),
        on_or_off("ForceNative", "D4R_FORCE_NATIVE", &Settings::force_native),
        on_or_off("NativeMinusOne", "D4R_NATIVE_MINUS_ONE", &Settings::native_minus_one),

        choice("Backend", "D4R_BACKEND", &Settings::backend, named<Backend>(backend_names)),
        {"Model", "D4R_MODEL", "off", "not a file's path or off",
         [](Settings& settings, const Value& value) { return store_path(settings.model, value); }},
        {"PipelineCache", "D4R_PIPELINE_CACHE", "auto", "not a folder's path, auto or off", read_pipeline_cache},

        forced_flag("IsHDR", "D4R_IS_HDR", flag::hdr),
        forced_flag("MVLowRes", "D4R_MV_LOW_RES", flag::motion_at_render_size),
        forced_flag("MVJittered", "D4R_MV_JITTERED", flag::motion_jittered),
        forced_flag("DepthInverted", "D4R_DEPTH_INVERTED", flag::depth_inverted),
        forced_flag("AutoExposure", "D4R_AUTO_EXPOSURE", flag::auto_exposure),
        forced_flag("AlphaUpscaling", "D4R_ALPHA_UPSCALING", flag::upscale_alpha),
        choice("ResourceStates", "D4R_RESOURCE_STATES", &Settings::resource_states,
               {{"auto", ResourceStates::automatic},
                {"documented", ResourceStates::documented},
                {"unreal", ResourceStates::unreal}}),

        {"Capture", "D4R_CAPTURE", "off", "not a folder's path or off",
         [](Settings& settings, const Value& value) { return store_path(settings.capture.folder, value); }},
        {"CaptureFirst", "D4R_CAPTURE_FIRST", "0", "not a whole number of 0 or more",
         [](Settings& settings, const Value& value) {
             return store(settings.capture.first_frame,
                          read_number(value.text, 0U, std::numeric_limits<uint32_t>::max() - max_capture_frames));
         }},
        {"CaptureFrames", "D4R_CAPTURE_FRAMES", "60", "not a whole number from 1 to 10000",
         [](Settings& settings, const Value& value) {
             return store(settings.capture.frame_count, read_number(value.text, 1U, max_capture_frames));
         }},
        {"CaptureLimit", "D4R_CAPTURE_LIMIT", "4096", "not a whole number from 1 to 65536",
         [](Settings& settings, const Value& value) {
             return store(settings.capture.limit_mib, read_number(value.text, 1U, max_capture_mib));
         }},
    };
};

std::string plain_name(std::string_view name) {
    std::string plain = lower_case(name);
    if (plain.starts_with("d4r_")) plain.erase(0, 4);
    std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
    return plain;
}

}  // namespace

void Key::assign(Settings& settings, const Value& value, const std::string& source, Warnings& warnings) const {
    if (value.text.empty()) return;
    try {
        if (read(settings, value)) return;
        warnings.push_back(source + "=" + std::string(value.text) + " is " + expected);
    } catch (const fs::filesystem_error&) {
        warnings.push_back(source + " is not UTF-8 text");
    }
    warnings.back() += "; using " + std::string(default_value);
    read(settings, {default_value, value.folder});
}

std::span<const Key> all_keys() {
    return immortal<Table>().keys;
}

const Key* find_key(std::string_view name) {
    const std::span<const Key> keys = all_keys();
    const auto key = std::ranges::find(keys, plain_name(name), [](const Key& each) { return plain_name(each.name); });
    return key == keys.end() ? nullptr : &*key;
}

Assignment read_assignment(std::string_view text) {
    const size_t equals = text.find('=');
    const Key* key = find_key(text.substr(0, equals));
    if (!key)
        throw std::invalid_argument(std::string(text.substr(0, equals)) + " is no setting; d4r config lists them");
    if (equals == std::string_view::npos) return {key};
    const std::string value(trimmed(text.substr(equals + 1)));
    if (Settings trial; !value.empty() && !key->read(trial, {value, {}})) {
        throw std::invalid_argument(std::string(key->name) + "=" + value + " is " + key->expected);
    }
    return {key, value};
}

fs::path user_file() {
    const fs::path& folder = immortal<UserFolders>().config;
    return folder.empty() ? folder : folder / "d4r/d4r.ini";
}

Variables read_variables() {
    Variables variables;
    for (const Key& key : all_keys()) variables.push_back(variable_text(key.variable));
    return variables;
}

void apply_variables(Settings& settings, const Variables& variables, Warnings& warnings) {
    const fs::path working_folder;
    for (size_t index = 0; index < variables.size(); ++index) {
        const Key& key = all_keys()[index];
        key.assign(settings, {trimmed(variables[index]), working_folder}, key.variable, warnings);
    }
}

}  // namespace settings

std::filesystem::path Settings::default_pipeline_cache() {
    return immortal<settings::UserFolders>().cache;
}

}  // namespace d4r::runtime
