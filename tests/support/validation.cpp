#include "tests/support/validation.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cstdio>
#include <cstdlib>

#include "tools/client/vulkan_device.hpp"

namespace d4r::test {

// NOLINTNEXTLINE(bugprone-exception-escape): FAIL_CHECK reports without throwing
ValidationCheck::~ValidationCheck() {
    const std::vector<std::string> messages = client::take_validation_messages();
    for (const std::string& message : messages) {
        if (tests_are_over) {
            std::fprintf(stderr, "%s\n", message.c_str());
        } else {
            FAIL_CHECK(message);
        }
    }
    if (tests_are_over && !messages.empty()) std::exit(EXIT_FAILURE);
}

}  // namespace d4r::test
