// A player who edits the d4r.ini beside the library under test.
#pragma once

#include <chrono>
#include <filesystem>
#include <thread>

#include "tools/client/library.hpp"

namespace d4r::games {

/// The file is gone again when this goes.
class Ini {
public:
    explicit Ini(std::string_view text = "") { save(text); }
    ~Ini();
    Ini(const Ini&) = delete;
    Ini& operator=(const Ini&) = delete;

    static void save(std::string_view text);
    [[nodiscard]] static std::filesystem::path path();
};

/// Repeats `step` until it gives true. The limit is only there to end a test that has failed.
template <typename Step>
[[nodiscard]] bool eventually(const Step& step) {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(5);
    while (!step()) {
        if (std::chrono::steady_clock::now() > limit) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return true;
}

}  // namespace d4r::games
