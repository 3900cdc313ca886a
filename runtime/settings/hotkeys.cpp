#include "runtime/settings/hotkeys.hpp"

#ifdef _WIN32
#include <windows.h>
#endif

#include <algorithm>
#include <utility>

#include "runtime/settings/text.hpp"

namespace d4r::runtime::settings {
namespace {

constexpr uint8_t shift_key = 0x10, control_key = 0x11, alt_key = 0x12, numpad_0 = 0x60, f1 = 0x70;

uint8_t key_named(const std::string& name) {
    constexpr std::pair<std::string_view, uint8_t> named[]{{"pause", 0x13},  {"pageup", 0x21},    {"pagedown", 0x22},
                                                           {"end", 0x23},    {"home", 0x24},      {"insert", 0x2D},
                                                           {"delete", 0x2E}, {"scrolllock", 0x91}};
    for (const auto& [word, key] : named) {
        if (name == word) return key;
    }
    for (uint8_t n = 0; n < 26; ++n) {
        if (name == std::string(1, static_cast<char>('a' + n))) return 'A' + n;
        if (n < 24 && name == "f" + std::to_string(n + 1)) return f1 + n;
        if (n < 10 && name == std::to_string(n)) return '0' + n;
        if (n < 10 && name == "numpad" + std::to_string(n)) return numpad_0 + n;
    }
    return 0;
}

bool is_held([[maybe_unused]] uint8_t key) {
#ifdef _WIN32
    // Not imported: a game with a window has it already.
    static const auto state = reinterpret_cast<decltype(&GetAsyncKeyState)>(
        reinterpret_cast<void (*)()>(GetProcAddress(GetModuleHandleW(L"user32.dll"), "GetAsyncKeyState")));
    return state != nullptr && state(key) < 0;
#else
    return false;
#endif
}

bool is_down(const Hotkey& hotkey) {
    return hotkey.key != 0 && is_held(hotkey.key) && is_held(control_key) == hotkey.control &&
           is_held(alt_key) == hotkey.alt && is_held(shift_key) == hotkey.shift;
}

Preset after(Preset preset) {
    constexpr std::array round{Preset::automatic, Preset::lite, Preset::e, Preset::f, Preset::m};
    return round.at((std::ranges::find(round, preset) - round.begin() + 1) % round.size());
}

}  // namespace

std::optional<Hotkey> read_hotkey(std::string_view text) {
    std::string rest = lower_case(text);
    std::erase(rest, ' ');
    Hotkey hotkey;
    for (size_t plus = 0; (plus = rest.find('+')) != std::string::npos; rest.erase(0, plus + 1)) {
        const std::string word = rest.substr(0, plus);
        if (word != "ctrl" && word != "alt" && word != "shift") return std::nullopt;
        (word == "ctrl" ? hotkey.control : word == "alt" ? hotkey.alt : hotkey.shift) = true;
    }
    hotkey.key = key_named(rest);
    return hotkey.key != 0 ? std::optional(hotkey) : std::nullopt;
}

bool Presses::poll(const Settings& now) {
    const std::array down{is_down(now.preset_key), is_down(now.compare_key), is_down(now.indicator_key)};
    const std::array before = std::exchange(was_down_, down);
    bool any = false;
    const auto is_pressed = [&](size_t n) {
        any = any || (down.at(n) && !before.at(n));
        return down.at(n) && !before.at(n);
    };
    if (is_pressed(0)) preset_ = after(preset_.value_or(now.preset));
    if (is_pressed(1)) compare_ = !compare_.value_or(now.compare);
    if (is_pressed(2)) indicator_ = !indicator_.value_or(now.indicator);
    return any;
}

void Presses::apply(Settings& settings) const {
    settings.preset = preset_.value_or(settings.preset);
    settings.compare = compare_.value_or(settings.compare);
    settings.indicator = indicator_.value_or(settings.indicator);
}

void Presses::forget() {
    preset_.reset();
    compare_.reset();
    indicator_.reset();
}

}  // namespace d4r::runtime::settings
