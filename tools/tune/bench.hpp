// Times a run of trunk dispatches on random data, and checks its results on the device.
#pragma once

#include "engine/networks/unet/unet.hpp"
#include "tools/gpu/test_device.hpp"

#include <mutex>

namespace d4r::tune {

using Kernels = std::vector<const engine::Unet::Kernel*>;

struct Measurement {
    double microseconds = 0;  ///< median
    float error = 0;          ///< largest difference from the reference in skip 0 and up1

    [[nodiscard]] bool correct() const { return error < 0.15F; }
};

class Bench {
public:
    Bench(const test::TestDevice& device, VkExtent2D output);

    [[nodiscard]] const test::TestDevice& device() const { return *device_; }
    [[nodiscard]] const engine::UnetPlan& plan() const { return plan_; }
    [[nodiscard]] engine::UnetBuffers buffers(const engine::vk::Buffer& weights) const {
        return {weights.handle(), temporary_.handle(), results_[0].handle(), results_[1].handle()};
    }

    /// Makes what this trunk computes the reference.
    void set_reference(const engine::UnetPass& pass, const Kernels& trunk);

    /// Always runs the whole trunk, so that caches are as in a frame. Times `timed`, or all if that is null.
    /// Threads take turns.
    [[nodiscard]] Measurement measure(const engine::UnetPass& pass, const Kernels& trunk,
                                      const engine::Unet::Kernel* timed, uint32_t runs);

private:
    void record_trunk(const engine::vk::Commands& commands, const engine::UnetPass& pass, const Kernels& trunk,
                      const engine::Unet::Kernel* timed, uint32_t run) const;

    const test::TestDevice* device_;
    engine::UnetPlan plan_;
    engine::vk::Buffer tokens_, temporary_, largest_;
    std::array<engine::vk::Buffer, 2> results_, references_;  ///< skip 0 and up1
    engine::vk::SetLayout set_layout_;
    engine::vk::PipelineLayout layout_;
    engine::vk::Pipeline compare_;
    engine::vk::DescriptorSets sets_;
    engine::vk::Owned<VkQueryPool, &VolkDeviceTable::vkDestroyQueryPool> queries_;
    std::mutex mutex_;
};

/// What the driver reports of registers, spills and occupancy, for a pipeline built to capture statistics.
[[nodiscard]] std::string statistics(const engine::vk::Context& context, const engine::vk::Pipeline& pipeline);

}  // namespace d4r::tune
