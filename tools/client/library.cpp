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
constexpr const char* library_name = "_nvngx.dll";
constexpr std::array library_folders{".", "../windows", D4R_LIBDIR_FROM_BINDIR, "../../ngx_shim"};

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
constexpr const char* library_name = "libnvidia-ngx.so.1";
constexpr std::array library_folders{D4R_LIBDIR_FROM_BINDIR, "../../ngx_shim"};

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

std::filesystem::path find_library() {
    std::vector<std::string> tried;
    for (const char* relative : library_folders) {
        const std::filesystem::path folder = (executable_path().parent_path() / relative).lexically_normal();
        if (std::error_code ignored; std::filesystem::exists(folder / library_name, ignored)) {
            return folder / library_name;
        }
        tried.push_back(to_string(folder));
    }
    throw Error(fmt::format("{} is not in {}; name it with --library", library_name, fmt::join(tried, " or ")));
}

// The path is made absolute because a bare name would search the system, and might find NVIDIA's library.
Library::Library(const std::filesystem::path& path)
    : path_(std::filesystem::absolute(path)), module_(nullptr, close_module) {
    // The loader would wait on a pipe for ever.
    if (std::error_code missing; std::filesystem::is_other(path_, missing)) std::ignore = open_file(path_);
    module_.reset(open_module(path_));
    if (!module_) throw Error("cannot load " + loader_error(path_));
}

void* Library::symbol(const char* name) const {
    return find_symbol(module_.get(), name);
}

void Library::refuse(std::string_view missing_export) const {
    throw FileError(path_, fmt::format("is not an NGX library: it does not export {}", missing_export));
}

}  // namespace d4r::client
