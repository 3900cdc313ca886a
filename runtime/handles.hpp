// The values by which a host names what it has created. A stale or foreign one is told from a live one, and never read.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "engine/engine.hpp"

namespace d4r::runtime {

/// One set for each T, which is never destroyed. Any thread may call it.
template <typename T>
class Handles {
public:
    [[nodiscard]] static void* add(std::shared_ptr<T> object) {
        const std::scoped_lock lock(state().mutex);
        auto& [mutex, live, next] = state();
        if (live.size() == cells.size()) throw std::bad_alloc();
        while (live.contains(&cells[next])) ++next;
        live.emplace(&cells[next], std::move(object));
        return &cells[next++];
    }

    /// Whether this library gave it out, be it live or not.
    [[nodiscard]] static bool is_ours(const void* handle) {
        return !std::less()(handle, static_cast<const void*>(&cells.front())) &&
               !std::less()(static_cast<const void*>(&cells.back()), handle);
    }

    /// Throws Fault::unknown_feature unless it is live.
    [[nodiscard]] static std::shared_ptr<T> find(const void* handle) {
        const std::scoped_lock lock(state().mutex);
        return entry(handle)->second;
    }

    /// The same, and ends its life as a handle.
    static std::shared_ptr<T> take(const void* handle) {
        const std::scoped_lock lock(state().mutex);
        return std::move(state().live.extract(entry(handle)).mapped());
    }

private:
    struct State {
        std::mutex mutex;
        std::map<const void*, std::shared_ptr<T>> live;
        uint16_t next = 0;  ///< goes round the cells, so a value is not used again for a long time
    };

    static State& state() {
        static auto* const instance = new State;
        return *instance;
    }

    static auto entry(const void* handle) {
        const auto found = state().live.find(handle);
        if (found != state().live.end()) return found;
        throw engine::Error(engine::Fault::unknown_feature, "this handle was not made by d4r, or is already destroyed");
    }

    static inline std::array<uint64_t, UINT16_MAX + 1> cells{};
};

}  // namespace d4r::runtime
