#include "tools/client/library.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdio>
#include <string>
#include <system_error>
#include <utility>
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

/// NGX's log callback has no context argument.
thread_local std::string last_error;

/// d4r logs a failure as "d4r error: CreateFeature: the reason (InvalidParameter)". Warnings are always shown.
template <bool Echo>
void on_log(const char* message, ngx::LogLevel /*level*/, ngx::Feature /*source*/) {
    constexpr std::string_view error_mark = "d4r error: ";
    const std::string_view line = message;
    if (line.starts_with(error_mark)) {
        const size_t call_end = line.find(": ", error_mark.size());
        last_error = line.substr(call_end == std::string_view::npos ? error_mark.size() : call_end + 2);
    }
    if (Echo || line.starts_with("d4r warning: ")) std::fprintf(stderr, "%s\n", message);
}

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
    : path_(std::filesystem::absolute(path)), module_(open_module(path_), close_module) {
    if (!module_) throw Error("cannot load " + loader_error(path_));
}

void* Library::symbol(const char* name) const {
    return find_symbol(module_.get(), name);
}

void Library::refuse(std::string_view missing_export) const {
    throw FileError(path_, fmt::format("is not an NGX library: it does not export {}", missing_export));
}

ngx::CommonInfo capture_log(bool echo) {
    return {.log = echo ? on_log<true> : on_log<false>,
            .log_level = echo ? ngx::LogLevel::verbose : ngx::LogLevel::on,
            .log_exclusive = true};
}

void check(ngx::Result result, std::string_view attempt) {
    const std::string reason = std::exchange(last_error, {});
    if (!ngx::failed(result)) return;
    throw Error(fmt::format("cannot {}: {}", attempt, reason.empty() ? ngx::name(result) : reason));
}

}  // namespace d4r::client
