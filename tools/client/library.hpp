// One of our libraries as a game holds it: loaded at run time, and reached only through its exports.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "tools/client/abi.hpp"

namespace d4r::client {

[[nodiscard]] std::filesystem::path executable_path();
/// From the top of the build tree.
[[nodiscard]] std::filesystem::path built_library(Front front, Api api);
/// Looks relative to the executable: in dist/, an install prefix and the build tree. Throws Error when it is not there.
[[nodiscard]] std::filesystem::path find_library(Front front = Front::ngx, Api api = Api::vulkan);

class Library {
public:
    explicit Library(const std::filesystem::path& path, Front front = Front::ngx);

    /// Fills an API's table of exports, such as ngx::vulkan::Exports.
    template <typename Exports>
    [[nodiscard]] Exports exports() const {
        Exports table;
        if (const char* missing = table.load([this](const char* name) { return symbol(name); })) refuse(missing);
        return table;
    }

    /// Null if the library does not export it.
    [[nodiscard]] void* symbol(const char* name) const;

private:
    [[noreturn]] void refuse(std::string_view missing_export) const;

    std::filesystem::path path_;
    Front front_;
    std::unique_ptr<void, void (*)(void*)> module_;
};

}  // namespace d4r::client
