// A player's machine in a temporary folder: a home, an unpacked d4r, and games.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include <map>

#include "tests/tools/cli/program.hpp"

namespace d4r::test {

namespace fs = std::filesystem;

/// Each entry's kind, permissions, and contents or target. Long contents are hashed.
using Snapshot = std::map<std::string, std::string>;
[[nodiscard]] Snapshot snapshot(const fs::path& folder);

/// Makes the folders above it too.
void put(const fs::path& path, std::string_view contents);
[[nodiscard]] std::string contents(const fs::path& path);
/// As much of a Windows program as the installer reads.
void put_exe(const fs::path& path, size_t bytes = 200, std::string_view machine = "\x64\x86");

[[nodiscard]] bool holds(const std::string& text, std::string_view words);

inline const fs::path unreal_binaries = "Hollow/Binaries/Win64";
inline const fs::path unreal_snippet = "Engine/Plugins/Runtime/Nvidia/DLSS/Binaries/ThirdParty/Win64/nvngx_dlss.dll";

class Player {
public:
    /// The DLLs are text, "our NAME". Without `real_libraries`, so are the Linux ones.
    explicit Player(bool real_libraries = false);

    [[nodiscard]] fs::path operator/(const fs::path& name) const { return workspace_ / name; }
    [[nodiscard]] fs::path program() const { return workspace_ / "d4r's folder/bin/d4r"; }
    [[nodiscard]] fs::path home() const { return workspace_ / "home"; }
    [[nodiscard]] fs::path manifest() const { return home() / ".local/share/vulkan/implicit_layer.d/d4r_layer.json"; }
    [[nodiscard]] fs::path default_settings() const;

    /// A game of the Unreal kind, in a Steam library.
    [[nodiscard]] fs::path unreal_game(const std::string& name = "Hollow's \"Édition\" 2") const;
    /// Its program is a copy of d4r.
    [[nodiscard]] fs::path native_game(const std::string& name) const;
    /// A copy of the game in the fixtures, "original" or "installed".
    [[nodiscard]] fs::path released_game(const std::string& state) const;
    /// Makes the DLLs those of another release.
    void write_dlls(const std::string& prefix) const;

    [[nodiscard]] Outcome run(Arguments command) const;
    [[nodiscard]] Outcome d4r(Arguments arguments, const Arguments& environment = {}) const;
    /// Requires success, and returns stdout.
    std::string succeed(const Arguments& arguments) const;
    /// As Steam does: puts `command` into the launch options that `printed` holds, and hands them to a shell.
    [[nodiscard]] Outcome launch(const std::string& printed, const Arguments& command) const;

private:
    Workspace workspace_;
};

}  // namespace d4r::test
