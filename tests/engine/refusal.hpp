// Matches the Error with which the engine refuses something.
#pragma once

#include "engine/engine.hpp"

#include <catch2/matchers/catch_matchers_predicate.hpp>

/// The statement throws this Fault, with a message that contains this text.
#define CHECK_REFUSED(statement, expected_fault, text) \
    CHECK_THROWS_MATCHES(statement, d4r::engine::Error, d4r::test::refusal(d4r::engine::Fault::expected_fault, text))

namespace d4r::test {

inline auto refusal(engine::Fault fault, const std::string& text) {
    return Catch::Matchers::Predicate<engine::Error>(
        [=](const engine::Error& error) {
            return error.fault() == fault && std::string_view(error.what()).find(text) != std::string_view::npos;
        },
        "has the right fault and says: " + text);
}

}  // namespace d4r::test
