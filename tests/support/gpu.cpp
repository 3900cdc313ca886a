#include "tests/support/gpu.hpp"

#include <catch2/catch_test_macros.hpp>

namespace d4r::test {

Gpu::Gpu(const DeviceOptions& options) try : TestDevice(options) {
} catch (const Unavailable& reason) {
    SKIP(reason.what());
}

}  // namespace d4r::test
