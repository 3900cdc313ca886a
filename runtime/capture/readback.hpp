// The frames of a capture on their way from the GPU. Nothing here waits for it.
#pragma once

#include "runtime/capture/frame_copy.hpp"

namespace d4r::runtime::capture {

/// Lends buffers to frames. One serves again when its loan is gone, which the engine holds while the frame may run.
class Readback {
public:
    struct Loan {
        std::shared_ptr<CopyKernels> kernels;
        FrameCopy copy;
        std::shared_ptr<engine::vk::Buffer> buffer;
    };

    explicit Readback(const engine::BorrowedDevice& device) : kernels_(std::make_shared<CopyKernels>(device)) {}

    [[nodiscard]] const engine::vk::Context& context() const { return kernels_->context(); }

    /// The frame has passed the engine's checks. Throws if those that are `waiting` for the GPU are too many.
    [[nodiscard]] std::shared_ptr<const Loan> lend(const engine::UpscalerDesc& desc, const engine::Frame& frame,
                                                   size_t waiting);

private:
    std::shared_ptr<CopyKernels> kernels_;
    std::vector<std::shared_ptr<engine::vk::Buffer>> buffers_;
    uint32_t frames_ = 0;
};

}  // namespace d4r::runtime::capture
