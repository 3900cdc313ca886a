// The base of every test that uses a device.
#pragma once

#include "tests/support/other_gpus.hpp"
#include "tests/support/validation.hpp"

namespace d4r::test {

/// `const Gpu gpu(GENERATE(from_range(all_backends)));` runs a test once on each.
inline constexpr std::array all_backends{engine::Backend::fp32, engine::Backend::fp16, engine::Backend::coopmat};

/// A validated device for one test, which is skipped if the GPU cannot offer it. The check outlives the device, so a
/// leaked object fails the test too.
class Gpu : private ValidationCheck, public TestDevice {
public:
    explicit Gpu(const DeviceOptions& options);
    explicit Gpu(engine::Backend backend) : Gpu(DeviceOptions{.backend = backend}) {}
};

}  // namespace d4r::test
