// Runs the real d4r executable.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace d4r::test {

struct Outcome {
    int status = 0;  ///< -1 when a signal ended the program
    std::string out;
    std::string err;
};

using Arguments = std::vector<std::string>;

/// A temporary folder, with a space and a non-ASCII letter in its name, that programs run in.
class Workspace {
public:
    Workspace();
    ~Workspace();
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;

    [[nodiscard]] std::filesystem::path operator/(const std::filesystem::path& name) const { return folder_ / name; }

    /// `command` is as for env(1): any NAME=VALUE, then the program and its arguments. Fails the test on any message
    /// from the validation layer.
    [[nodiscard]] Outcome run(const Arguments& command) const;
    [[nodiscard]] Outcome d4r(Arguments arguments) const;
    /// Requires success, and returns stdout.
    std::string succeed(const Arguments& arguments) const;

private:
    std::filesystem::path folder_;
};

/// Checks for this exit status, no result, and a single line of explanation that holds `words`.
void check_refusal(const Outcome& outcome, std::string_view words, int status = 1);

}  // namespace d4r::test
