#include "tools/client/library.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <fstream>
#include <string>
#include <system_error>
#include <vector>

#include "tools/client/files.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace d4r::client {
namespace {

#ifdef _WIN32
constexpr std::array built_libraries{"ngx_shim/_nvngx.dll", "ffx_shim/amd_fidelityfx_vk.dll", "xess_shim/libxess.dll",
                                     "sdk/d4r.dll"};
constexpr std::array library_folders{".", "../windows", D4R_LIBDIR_FROM_BINDIR};

void* open_module(const std::filesystem::path& path) {
    return LoadLibraryW(path.c_str());
}
void close_module(void* module) {
    FreeLibrary(static_cast<HMODULE>(module));
}
void* find_symbol(void* module, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(module), name));
}
std::string loader_error(const std::filesystem::path& path) {
    const auto code = static_cast<int>(GetLastError());
    return fmt::format("{}: {}", to_string(path), std::system_category().message(code));
}
#else
constexpr std::array built_libraries{"ngx_shim/libnvidia-ngx.so.1", "ffx_shim/libamd_fidelityfx_vk.so",
                                     "xess_shim/libxess.so", "sdk/libd4r.so"};
constexpr std::array library_folders{D4R_LIBDIR_FROM_BINDIR};

void* open_module(const std::filesystem::path& path) {
    return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
}
void close_module(void* module) {
    dlclose(module);
}
void* find_symbol(void* module, const char* name) {
    return dlsym(module, name);
}
std::string loader_error(const std::filesystem::path& /*path*/) {
    return dlerror();  // starts with the path
}
#endif

}  // namespace

std::filesystem::path executable_path() {
#ifdef _WIN32
    constexpr DWORD longest_path = 32768;
    std::wstring path(longest_path, L'\0');
    path.resize(GetModuleFileNameW(nullptr, path.data(), longest_path));
    return path;
#else
    return std::filesystem::read_symlink("/proc/self/exe");
#endif
}

std::filesystem::path built_library(Front front, Api api) {
    if (front == Front::ffx && api == Api::d3d12) return "ffx_shim/amd_fidelityfx_dx12.dll";
    if (front == Front::xess && api == Api::d3d11) return "xess_shim/libxess_dx11.dll";
    return built_libraries.at(static_cast<size_t>(front));
}

std::filesystem::path find_library(Front front, Api api) {
    const std::filesystem::path built = built_library(front, api);
    const std::string library_name = built.filename().string();
    std::vector<std::filesystem::path> folders(library_folders.begin(), library_folders.end());
    folders.push_back("../.." / built.parent_path());
    std::vector<std::string> tried;
    for (const std::filesystem::path& relative : folders) {
        const std::filesystem::path folder = (executable_path().parent_path() / relative).lexically_normal();
        if (std::error_code ignored; std::filesystem::exists(folder / library_name, ignored)) {
            return folder / library_name;
        }
        tried.push_back(to_string(folder));
    }
    throw Error(fmt::format("{} is not in {}; name it with --library", library_name, fmt::join(tried, " or ")));
}

// The path is made absolute because a bare name would search the system, and might find NVIDIA's library.
Library::Library(const std::filesystem::path& path, Front front)
    : path_(std::filesystem::absolute(path)), front_(front), module_(nullptr, close_module) {
    // The loader would wait on a pipe for ever.
    if (std::error_code missing; std::filesystem::is_other(path_, missing)) std::ignore = open_file(path_);
    module_.reset(open_module(path_));
    if (!module_) throw Error("cannot load " + loader_error(path_));
}

void* Library::symbol(const char* name) const {
    return find_symbol(module_.get(), name);
}

void Library::refuse(std::string_view missing_export) const {
    constexpr std::array kinds{"an NGX library", "a FidelityFX library", "d4r's XeSS library", "d4r's own library"};
    throw FileError(
        path_, fmt::format("is not {}: it does not export {}", kinds.at(static_cast<size_t>(front_)), missing_export));
}

}  // namespace d4r::client
