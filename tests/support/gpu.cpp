#include "tests/support/gpu.hpp"

#include <catch2/catch_test_macros.hpp>

namespace d4r::test {

// NOLINTNEXTLINE(bugprone-exception-escape): FAIL_CHECK reports without throwing
ValidationCheck::~ValidationCheck() {
    for (const std::string& message : take_validation_messages()) {
        FAIL_CHECK(message);
    }
}

Gpu::Gpu(const DeviceOptions& options) try : TestDevice(options) {
} catch (const Unavailable& reason) {
    SKIP(reason.what());
}

}  // namespace d4r::test
