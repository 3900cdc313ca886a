#include "client/library.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "client/files.hpp"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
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
thread_local std::string last_log_line;

void keep_line(const char* message, ngx::LogLevel /*level*/, ngx::Feature /*source*/) {
    last_log_line = message;
    last_log_line.erase(last_log_line.find_last_not_of("\r\n") + 1);
}

void keep_and_echo_line(const char* message, ngx::LogLevel level, ngx::Feature source) {
    keep_line(message, level, source);
    fmt::print(stderr, "{}\n", last_log_line);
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
    return {.log = echo ? keep_and_echo_line : keep_line,
            .log_level = echo ? ngx::LogLevel::verbose : ngx::LogLevel::on,
            .log_exclusive = true};
}

void check(ngx::Result result, std::string_view attempt) {
    const std::string reason = std::exchange(last_log_line, {});
    if (!ngx::failed(result)) return;
    throw Error(
        fmt::format("cannot {}: {} ({})", attempt, reason.empty() ? "the library refused" : reason, ngx::name(result)));
}

}  // namespace d4r::client
