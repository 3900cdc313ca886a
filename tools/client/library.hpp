// The NGX library as a game holds it: loaded at run time, and reached only through its exports.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "ngx/types.hpp"

namespace d4r::client {

[[nodiscard]] std::filesystem::path executable_path();
/// Looks relative to the executable: in dist/, an install prefix and the build tree. Throws Error when it is not there.
[[nodiscard]] std::filesystem::path find_library();

class Library {
public:
    explicit Library(const std::filesystem::path& path);

    /// Fills an API's table of exports, such as ngx::vulkan::Exports.
    template <typename Exports>
    [[nodiscard]] Exports exports() const {
        Exports table;
        if (const char* missing = table.load([this](const char* name) { return symbol(name); })) refuse(missing);
        return table;
    }

private:
    [[nodiscard]] void* symbol(const char* name) const;
    [[noreturn]] void refuse(std::string_view missing_export) const;

    std::filesystem::path path_;
    std::unique_ptr<void, void (*)(void*)> module_;
};

/// For Init: takes over the library's log, so that check() can say why a call failed. `echo` prints it to stderr too.
[[nodiscard]] ngx::CommonInfo capture_log(bool echo);
/// Throws Error if a call failed, with the last error that the library logged on this thread since the previous check.
void check(ngx::Result result, std::string_view attempt);

}  // namespace d4r::client
