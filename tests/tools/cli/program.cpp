#include "program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstdlib>

#include "tools/client/files.hpp"

namespace d4r::test {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string read_text(const std::filesystem::path& path) {
    const std::vector<uint8_t> bytes = client::read_file(path, 1U << 24U);
    return {bytes.begin(), bytes.end()};
}

}  // namespace

Workspace::Workspace() {
    std::string pattern = std::filesystem::temp_directory_path() / "d4r tést XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    folder_ = pattern;
}

Workspace::~Workspace() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

Outcome Workspace::run(const Arguments& command) const {
    Arguments words{"env", "--chdir", folder_};
    words.insert(words.end(), command.begin(), command.end());
    std::vector<char*> argv(words.size() + 1);
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

    const std::filesystem::path out = folder_ / "stdout";
    const std::filesystem::path err = folder_ / "stderr";
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child = 0;
    const int error = posix_spawnp(&child, "env", &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    REQUIRE(error == 0);
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);

    Outcome outcome{WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_text(out), read_text(err)};
    CHECK_THAT(outcome.out + outcome.err, !ContainsSubstring("Validation "));
    return outcome;
}

Outcome Workspace::d4r(Arguments arguments) const {
    arguments.insert(arguments.begin(), D4R_PROGRAM);
    return run(arguments);
}

std::string Workspace::succeed(const Arguments& arguments) const {
    const Outcome outcome = d4r(arguments);
    CAPTURE(arguments, outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
}

void check_refusal(const Outcome& outcome, std::string_view words, int status) {
    CAPTURE(outcome.err);
    CHECK(outcome.status == status);
    CHECK(outcome.out.empty());
    CHECK(outcome.err.starts_with("d4r: "));
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
    CHECK_THAT(outcome.err, ContainsSubstring(std::string(words)));
}

}  // namespace d4r::test
