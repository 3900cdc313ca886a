#include "runtime/speed.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>
#include <map>
#include <mutex>

#include "runtime/immortal.hpp"
#include "runtime/replace_file.hpp"
#include "runtime/status.hpp"

namespace d4r::runtime {
namespace {

namespace fs = std::filesystem;

constexpr uint32_t file_format = 1;
constexpr double nanoseconds_per_ms = 1e6;

/// A preset's trunk and its other stages, against E's stages on the same backend.
struct Share {
    double trunk, stages;
};

// From docs/figures.md. M's are rounded up, and are those on matrices.
Share share_of(Preset preset, Backend backend) {
    const Share e{backend == Backend::coopmat ? 0.38 : backend == Backend::fp16 ? 0.81 : 1.2, 1};
    if (preset == Preset::m) return {7.5 * e.trunk, 1.6};
    if (preset != Preset::lite) return e;
    return {0, backend == Backend::coopmat ? 0.67 : 0.55};
}

struct Memory {
    std::mutex mutex;
    std::map<fs::path, Speed> speeds;
};

fs::path file_of(const std::string& key) {
    return status::user_folder() / "speeds" / key;
}

std::optional<Speed> read_speed(const fs::path& path) {
    if (std::error_code ignored; path.is_relative() || !fs::is_regular_file(path, ignored)) return std::nullopt;
    std::ifstream file(path);
    file.imbue(std::locale::classic());
    uint32_t format = 0;
    std::string preset_name;
    double whole = 0;
    double trunk = 0;
    file >> format >> std::setw(8) >> preset_name >> whole >> trunk;
    const size_t preset = std::ranges::find(preset_names, preset_name) - preset_names.begin();
    if (!file || format != file_format || preset == 0 || preset == preset_names.size() || trunk < 0 || whole <= trunk) {
        return std::nullopt;
    }
    return Speed{static_cast<Preset>(preset), {whole / nanoseconds_per_ms, trunk / nanoseconds_per_ms}};
}

}  // namespace

double Speed::milliseconds(Preset wanted, Backend backend) const {
    const Share from = share_of(preset, backend);
    const Share to = share_of(wanted, backend);
    if (preset == Preset::lite)
        return time.whole_ms * (to.trunk + to.stages) / from.stages;  // it has no trunk to go by
    return time.trunk_ms * to.trunk / from.trunk + (time.whole_ms - time.trunk_ms) * to.stages / from.stages;
}

std::string speed_key(std::span<const uint8_t> gpu_uuid, Backend backend, VkExtent2D output) {
    return fmt::format("{:02x}-{}-{}x{}", fmt::join(gpu_uuid, ""), name(backend), output.width, output.height);
}

std::optional<Speed> recall_speed(const std::string& key) {
    auto& memory = immortal<Memory>();
    const std::scoped_lock lock(memory.mutex);
    const fs::path path = file_of(key);
    if (const auto known = memory.speeds.find(path); known != memory.speeds.end()) return known->second;
    const std::optional<Speed> stored = read_speed(path);
    if (stored) memory.speeds.emplace(path, *stored);
    return stored;
}

void remember_speed(const std::string& key, const Speed& speed) {
    if (recall_speed(key)) return;
    auto& memory = immortal<Memory>();
    const std::scoped_lock lock(memory.mutex);
    const fs::path path = file_of(key);
    if (!memory.speeds.emplace(path, speed).second || path.is_relative()) return;
    replace_file(path, fmt::format("{} {} {:.0f} {:.0f}\n", file_format, name(speed.preset),
                                   speed.time.whole_ms * nanoseconds_per_ms, speed.time.trunk_ms * nanoseconds_per_ms));
}

}  // namespace d4r::runtime
