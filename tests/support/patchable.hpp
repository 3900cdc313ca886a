#pragma once

#include <catch2/catch_test_macros.hpp>
#include <set>
#include <span>
#include <string_view>

#include "tools/client/library.hpp"

namespace d4r::games {

/// OptiScaler overwrites the start of each export with a jump, so each needs a body of its own with room for one.
inline void check_patchable(const client::Library& library, std::span<const char* const> names) {
    std::set<const void*> bodies;
    for (const char* name : names) {
        CAPTURE(name);
        const auto* body = static_cast<const char*>(library.symbol(name));
        REQUIRE(body != nullptr);
        CHECK(bodies.insert(body).second);
        constexpr size_t jump_bytes = 14;
        CHECK(std::string_view(body, 20).find(std::string(jump_bytes, '\x90')) != std::string_view::npos);
    }
}

}  // namespace d4r::games
