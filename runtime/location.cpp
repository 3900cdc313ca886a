#include "runtime/location.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <string>

namespace d4r::runtime {
namespace {

const char in_this_library = 0;

#ifdef _WIN32
std::filesystem::path path_of(HMODULE module) {
    constexpr DWORD longest_path = 32768;
    std::wstring path(longest_path, L'\0');
    path.resize(GetModuleFileNameW(module, path.data(), longest_path));
    return path;
}
#endif

}  // namespace

#ifdef _WIN32
std::filesystem::path library_path() {
    HMODULE module = nullptr;
    constexpr DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    return GetModuleHandleExA(flags, &in_this_library, &module) ? path_of(module) : std::filesystem::path();
}

std::filesystem::path executable_path() {
    return path_of(nullptr);
}
#else
std::filesystem::path library_path() {
    Dl_info info{};
    return dladdr(&in_this_library, &info) != 0 ? info.dli_fname : "";
}

std::filesystem::path executable_path() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored);
}
#endif

namespace {

/// Found while the library is loaded: its path may be relative to a working folder that the game then leaves.
const std::filesystem::path* find_original() noexcept try {
    return new std::filesystem::path(std::filesystem::absolute(library_path()) += ".d4r-original");
} catch (...) {
    return nullptr;
}

const std::filesystem::path* const original = find_original();

}  // namespace

std::filesystem::path original_path() {
    return original ? *original : std::filesystem::path();
}

}  // namespace d4r::runtime
