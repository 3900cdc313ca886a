// Format 1 has the layout of format 2, but holds NGX's keys, numbers and results.
#include "runtime/capture/format1.hpp"

#include <algorithm>

namespace d4r::runtime::capture {
namespace {

using Rename = std::pair<std::string_view, const char*>;
constexpr Rename renames[] = {
    {"Width", "render.width"},
    {"Height", "render.height"},
    {"OutWidth", "output.width"},
    {"OutHeight", "output.height"},
    {"DLSS.Feature.Create.Flags", "flags"},
    {"D4R.Device.Features", "device_features"},
    {"D4R.Preset", "preset"},
    {"D4R.Backend", "backend"},
    {"DLSS.Render.Subrect.Dimensions.Width", "render.width"},
    {"DLSS.Render.Subrect.Dimensions.Height", "render.height"},
    {"Jitter.Offset.X", "jitter.x"},
    {"Jitter.Offset.Y", "jitter.y"},
    {"MV.Scale.X", "motion_scale.x"},
    {"MV.Scale.Y", "motion_scale.y"},
    {"DLSS.Pre.Exposure", "pre_exposure"},
    {"DLSS.Exposure.Scale", "exposure_scale"},
    {"Reset", "reset"},
    {"D4R.Sharpening", "sharpness"},
    {"D4R.DebugView", "view"},
};

/// What has no name today, such as the game's frame time, keeps its old one: a listing shows it, and a replay does not
/// need it. The images hold their own origins.
void rename(Values& values) {
    for (const auto& [before, now] : renames) {
        auto entry = values.extract(std::string(before));
        if (!entry) continue;
        entry.key() = now;
        values.insert(std::move(entry));
    }
    const auto name = [&](const char* key, const std::map<uint32_t, std::string>& names) {
        const std::optional<uint32_t> number = find<uint32_t>(values, key);
        if (number && names.contains(*number)) values[key] = names.at(*number);
    };
    if (values.empty()) return;
    name("preset", {{0, "auto"}, {5, "E"}, {6, "F"}, {13, "M"}, {256, "lite"}});
    name("backend", {{0, "auto"}, {1, "fp32"}, {2, "fp16"}, {3, "coopmat"}});
}

}  // namespace

void migrate_format1(Call& call, uint32_t result) {
    call.refused = result >> 20 == 0xBAD;
    if (call.refused && !call.notes.empty()) call.notes.emplace("NGX error", result & 0xFFFFF);
    if (call.kind == Kind::query) return;  // the question for a render size gave the keys other meanings
    rename(call.parameters);
    rename(call.in_force);
}

}  // namespace d4r::runtime::capture
