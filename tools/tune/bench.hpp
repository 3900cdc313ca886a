// Times a network's dispatches on random data, and checks its results on the device.
#pragma once

#include "tools/gpu/test_device.hpp"
#include "tools/tune/subject.hpp"

#include <mutex>
#include <thread>

namespace d4r::tune {

/// A whole network, in running order.
using Kernels = std::vector<const Kernel*>;

struct Measurement {
    bool is_wrong = false;
    double microseconds = 0;  ///< the least, because building a pipeline on another thread can hold the GPU up
    float error = 0;          ///< largest difference from the reference

    auto operator<=>(const Measurement&) const = default;
};

/// Threads take turns at it.
class Bench {
public:
    explicit Bench(const test::TestDevice& device);

    [[nodiscard]] const engine::vk::Context& context() const { return device_->context(); }
    [[nodiscard]] engine::vk::Buffer upload(const std::vector<uint32_t>& words);
    void run(const test::TestDevice::Recorder& recorder);

    /// Makes up an input, and takes what this network makes of it as the reference.
    void set_reference(const Tensors& tensors, const Kernels& network);

    /// Always runs the whole network, so that caches are as in a frame. Times `timed`, or all if that is null.
    [[nodiscard]] Measurement measure(const Tensors& tensors, const Kernels& network, const Kernel* timed,
                                      uint32_t runs);

private:
    void record_run(const engine::vk::Commands& commands, const Tensors& tensors, const Kernels& network,
                    const Kernel* timed, uint32_t run) const;

    /// A GPU that idles while pipelines are built lowers its clock, and everything then seems several times slower.
    void keep_busy(const std::stop_token& stop);

    const test::TestDevice* device_;
    engine::vk::Buffer input_, largest_;
    std::vector<engine::vk::Buffer> references_;
    engine::vk::SetLayout set_layout_;
    engine::vk::PipelineLayout layout_;
    engine::vk::Pipeline compare_;
    engine::vk::DescriptorSets sets_;  ///< one for each result
    engine::vk::Owned<VkQueryPool, &VolkDeviceTable::vkDestroyQueryPool> queries_;
    std::mutex mutex_;
    std::jthread busy_;
};

/// What the driver reports of registers, spills and occupancy, for a pipeline built to capture statistics.
[[nodiscard]] std::string statistics(const engine::vk::Context& context, const engine::vk::Pipeline& pipeline);

}  // namespace d4r::tune
