#include "ffx_shim/original.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <atomic>

#include "runtime/location.hpp"
#include "runtime/log.hpp"
#include "runtime/settings/text.hpp"

namespace d4r::ffx {
namespace {

constexpr Exports none;

const Exports* load() {
    const std::filesystem::path path = runtime::original_path();
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return &none;
#ifdef _WIN32
    const HMODULE library = LoadLibraryExW(path.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
    const auto find = [&](const char* name) { return reinterpret_cast<void*>(GetProcAddress(library, name)); };
#else
    void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    const auto find = [&](const char* name) { return dlsym(library, name); };
#endif
    if (Exports exports; library && !exports.load(find)) return new Exports(exports);
    runtime::log::warning(runtime::settings::utf8(path) +
                          " cannot be loaded, so frame generation and the other effects are off");
    return &none;
}

}  // namespace

// Two threads may both load it, which does no harm. A lock could meet the loader's own in the wrong order.
const Exports* original() noexcept try {
    static std::atomic<const Exports*> loaded = nullptr;
    if (!loaded) loaded = load();
    return loaded == &none ? nullptr : loaded.load();
} catch (const std::exception&) {
    return nullptr;
}

}  // namespace d4r::ffx
