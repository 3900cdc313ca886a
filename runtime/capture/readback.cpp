#include "runtime/capture/readback.hpp"

#include <algorithm>

namespace d4r::runtime::capture {
namespace {

namespace vk = engine::vk;

constexpr uint64_t max_buffer_bytes = uint64_t{2} << 30;
/// Each has an allocation, and a device may allow only 4,096 in all.
constexpr uint32_t max_lent_frames = 256;

}  // namespace

std::shared_ptr<const Readback::Loan> Readback::lend(const engine::UpscalerDesc& desc, const engine::Frame& frame,
                                                     size_t waiting) {
    const auto loan = std::make_shared<Loan>(Loan{.kernels = kernels_, .copy = {*kernels_, desc, frame}});
    const VkDeviceSize needed = loan->copy.buffer_bytes();
    const auto is_free = [](const auto& buffer) { return buffer.use_count() == 1; };
    std::erase_if(buffers_, [&](const auto& buffer) { return is_free(buffer) && buffer->size() < needed; });
    const auto spare = std::ranges::find_if(buffers_, is_free);
    const VkDeviceSize more = spare == buffers_.end() ? needed + needed / 8 : 0;  // the render size may creep up
    if (waiting >= max_lent_frames || context().memory_bytes() + more > max_buffer_bytes) {
        throw std::runtime_error("too many of its frames are waiting for the GPU");
    }
    loan->buffer = more == 0
                       ? *spare
                       : buffers_.emplace_back(std::make_shared<vk::Buffer>(context(), more, vk::Location::readback));
    std::ranges::fill(loan->buffer->bytes().first(sizeof frames_), std::byte{0});
    loan->copy.attach(*loan->buffer, ++frames_);
    return loan;
}

}  // namespace d4r::runtime::capture
