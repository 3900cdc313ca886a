// What the player has set in d4r.ini and in D4R_* variables. Each member starts as its default.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/order.hpp"

namespace d4r::runtime {

enum class Verbosity : uint8_t { trace, debug, info, warning, error, critical, off };
/// The states of a Direct3D 12 game's inputs. `automatic` goes by what the game says that its engine is.
enum class ResourceStates : uint8_t { automatic, documented, unreal };

struct CaptureSettings {
    std::filesystem::path folder;  ///< empty: nothing is captured
    uint32_t first_frame = 0;      ///< evaluations to let pass before the first that is recorded
    uint32_t frame_count = 60;
    uint32_t limit_mib = 4096;  ///< on disk
};

/// A key of the keyboard, by Windows' number for it. 0 is none.
struct Hotkey {
    uint8_t key = 0;
    bool control = false, alt = false, shift = false;

    bool operator==(const Hotkey&) const = default;
};

/// The flag bits that are forced on and off.
struct FlagOverrides {
    uint32_t on = 0;
    uint32_t off = 0;

    [[nodiscard]] uint32_t apply(uint32_t flags) const { return (flags | on) & ~off; }
};

struct Settings {
    // These take effect while the game runs.
    Preset preset = Preset::automatic;
    double budget_ms = 2;  ///< what `automatic` may take for a frame; 0: it does not go by time
    float sharpness = 0;   ///< 0 to 1
    bool indicator = false;
    engine::View view = engine::View::picture;
    bool compare = false;
    Hotkey preset_key, compare_key, indicator_key;
    Verbosity log = Verbosity::info;

    // These answer the game's question for render sizes.
    std::array<std::optional<double>, 5> ratios;  ///< output over render size, indexed by Mode
    bool force_native = false;
    bool native_minus_one = false;

    // These are read when a feature is created.
    Backend backend = Backend::automatic;
    std::filesystem::path model;  ///< the player's own weights, or empty
    FlagOverrides flags;
    CaptureSettings capture;

    // These are read when a device is added.
    ResourceStates resource_states = ResourceStates::automatic;
    std::filesystem::path pipeline_cache = default_pipeline_cache();  ///< a folder that may not exist yet; empty: off

    [[nodiscard]] static std::filesystem::path default_pipeline_cache();
};

/// Reads the file and the variables afresh, and logs what is wrong with them. Not for a frame.
[[nodiscard]] std::shared_ptr<const Settings> load_settings();

/// As load_settings(), but it leaves the disk alone while the file is being watched. Games may ask on every frame.
[[nodiscard]] std::shared_ptr<const Settings> recent_settings();

/// The log's level, read without the log.
[[nodiscard]] Verbosity initial_verbosity();

/// What was last loaded, by the call above or by the file's watcher, or else the defaults. It touches neither the disk
/// nor the log, so it may be called under any lock.
[[nodiscard]] std::shared_ptr<const Settings> current_settings();

/// While one of these lives, a thread watches the file.
class SettingsFollower {
public:
    SettingsFollower();
    ~SettingsFollower();
    SettingsFollower(const SettingsFollower&) = delete;
    SettingsFollower& operator=(const SettingsFollower&) = delete;

    /// The settings, if the file has changed since the last call. The variables stay as they were at construction.
    /// A press of one of the player's keys counts as such a change. It touches neither the disk nor the log.
    [[nodiscard]] std::optional<Settings> news();

private:
    std::vector<std::string> variables_;
    uint64_t edition_ = 0;
};

}  // namespace d4r::runtime
