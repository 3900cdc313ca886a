#include "ini.hpp"

#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <cstdlib>
#include <fstream>
#include <random>

#include "tests/support/rig.hpp"

namespace d4r::games {
namespace {

namespace fs = std::filesystem;

fs::path folder;

/// Other tests use the built library at the same time. Under Wine, the script that starts us has copied it.
class PrivateLibrary final : public Catch::EventListenerBase {
public:
    using EventListenerBase::EventListenerBase;

#ifdef _WIN32
    void testRunStarting(const Catch::TestRunInfo& /*info*/) override { folder = client::find_library().parent_path(); }
#else
    void testRunStarting(const Catch::TestRunInfo& /*info*/) override {
        if (const char* parent = std::getenv("SETTINGS_TEST_FOLDER")) {
            folder = parent;
            return;
        }
        const fs::path built = library_path();
        folder = fs::temp_directory_path() / ("d4r réglages " + std::to_string(std::random_device()()));
        fs::create_directory(folder);
        fs::copy_file(built, folder / built.filename());
        setenv("D4R_NGX_LIBRARY", (folder / built.filename()).c_str(), 1);
        setenv("SETTINGS_TEST_FOLDER", folder.c_str(), 1);
        std::ofstream(folder / "d4r.log").flush();
        is_ours_ = true;
    }

    void testRunEnded(const Catch::TestRunStats& /*stats*/) override {
        if (is_ours_) fs::remove_all(folder);
    }

private:
    bool is_ours_ = false;
#endif
};

CATCH_REGISTER_LISTENER(PrivateLibrary)

}  // namespace

Ini::~Ini() {  // NOLINT(bugprone-exception-escape): ends the test program, which is a failure too
    // Windows cannot remove a file while the library reads it.
    std::error_code error;
    while (!fs::remove(path(), error) && error) std::this_thread::yield();
}

void Ini::save(std::string_view text) {
    std::ofstream(path(), std::ios::binary) << text;
}

fs::path Ini::path() {
    return folder / "d4r.ini";
}

}  // namespace d4r::games
