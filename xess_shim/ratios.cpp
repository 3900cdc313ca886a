#include "xess_shim/ratios.hpp"

#ifdef _WIN32
#include <windows.h>
#endif

#include <cmath>
#include <cstring>

#include "runtime/location.hpp"

namespace d4r::xess {
namespace {

using runtime::Mode;

struct Setting {
    Mode mode;
    double ratio, legacy_ratio;
};

/// In the order of Quality.
constexpr std::array<Setting, 7> settings{{{Mode::ultra_performance, 3, 3},
                                           {Mode::performance, 2.3, 2},
                                           {Mode::balanced, 2, 1.7},
                                           {Mode::quality, 1.7, 1.5},
                                           {Mode::ultra_quality, 1.5, 1.3},
                                           {Mode::ultra_quality, 1.3, 1.3},
                                           {Mode::native, 1, 1}}};

/// By its version resource. None of its code is run.
bool is_original_old() {
#ifdef _WIN32
    const HMODULE file = LoadLibraryExW(runtime::original_path().c_str(), nullptr, LOAD_LIBRARY_AS_DATAFILE);
    if (!file) return false;
    constexpr size_t heading_bytes = 40;
    VS_FIXEDFILEINFO info{};
    const HRSRC resource = FindResourceA(file, MAKEINTRESOURCEA(VS_VERSION_INFO), RT_VERSION);
    const void* bytes = resource ? LockResource(LoadResource(file, resource)) : nullptr;
    if (bytes && SizeofResource(file, resource) >= heading_bytes + sizeof info) {
        std::memcpy(&info, static_cast<const char*>(bytes) + heading_bytes, sizeof info);
    }
    FreeLibrary(file);
    return info.dwSignature == VS_FFI_SIGNATURE && HIWORD(info.dwFileVersionMS) == 1 &&
           LOWORD(info.dwFileVersionMS) < 3;
#else
    return false;
#endif
}

uint32_t rounded_up(uint32_t side, double ratio) {
    constexpr double rounding_error = 1e-6;
    return static_cast<uint32_t>(std::ceil(side / ratio - rounding_error));
}

}  // namespace

runtime::RenderSizes render_sizes(VkExtent2D output, Quality quality, bool is_legacy) {
    const auto refuse = [](const std::string& reason) { throw engine::Error(engine::Fault::invalid_argument, reason); };
    if (output.width == 0 || output.height == 0) refuse("the output size is 0");
    if (quality < Quality::ultra_performance || quality > Quality::native) {
        refuse("quality setting " + std::to_string(static_cast<int32_t>(quality)) + " is unknown");
    }
    static const bool is_old = is_original_old();
    const Setting& setting =
        settings.at(static_cast<size_t>(quality) - static_cast<size_t>(Quality::ultra_performance));
    const double ratio = is_legacy || is_old ? setting.legacy_ratio : setting.ratio;
    return runtime::render_sizes(output, setting.mode, {ratio, ratio, rounded_up});
}

}  // namespace d4r::xess
