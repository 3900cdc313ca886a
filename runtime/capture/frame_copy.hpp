// Copies a frame's images to memory that the CPU can read, within the game's own command buffer.
#pragma once

#include <map>

#include "engine/base/commands.hpp"
#include "runtime/capture/call.hpp"

namespace d4r::runtime::capture {

/// The pipelines that every FrameCopy of a capture shares.
class CopyKernels {
public:
    explicit CopyKernels(const engine::BorrowedDevice& device);

    [[nodiscard]] const engine::vk::Context& context() const { return context_; }

private:
    friend class FrameCopy;

    struct Layout {
        Layout(const engine::vk::Context& context, VkDescriptorType image);

        engine::vk::SetLayout set;
        engine::vk::PipelineLayout pipeline;
    };

    [[nodiscard]] const Layout& layout(Role role) const { return role == Role::output ? storage_ : sampled_; }
    /// Null for an output that shaders can write and not read.
    [[nodiscard]] const engine::vk::Pipeline* pipeline(const Image& image);

    engine::vk::Context context_;
    Layout sampled_, storage_;
    std::map<std::string, engine::vk::Pipeline> pipelines_;
};

/// One frame's copy. It, and its buffer, must outlive the commands.
class FrameCopy {
public:
    /// The frame has passed the engine's checks. Throws for one that a capture cannot hold.
    FrameCopy(CopyKernels& kernels, const engine::UpscalerDesc& desc, const engine::Frame& frame);

    [[nodiscard]] VkDeviceSize buffer_bytes() const { return buffer_bytes_; }
    /// `number` is not 0, and no other frame has had it.
    void attach(const engine::vk::Buffer& buffer, uint32_t number);

    void record_inputs(const engine::vk::Commands& commands) const;
    void record_output(const engine::vk::Commands& commands) const;

    [[nodiscard]] bool has_run() const;
    [[nodiscard]] std::vector<Image> images() const;
    /// For each of images(), once the frame has run.
    [[nodiscard]] std::vector<Texels> read() const;

private:
    struct Part {
        Image image;
        VkDescriptorImageInfo view;
        const engine::vk::Pipeline* pipeline;
        VkDeviceSize offset;
        VkDeviceSize bytes;  ///< 0 without a pipeline
        engine::vk::DescriptorSets set;
    };

    void add(Role role, const engine::ImageRegion& region, VkExtent2D size);
    void record(const engine::vk::Commands& commands, const Part& part) const;

    CopyKernels& kernels_;
    std::vector<Part> parts_;                       ///< the output is the last
    VkDeviceSize buffer_bytes_ = sizeof(uint32_t);  ///< it starts with the number of the last frame that has filled it
    const engine::vk::Buffer* buffer_ = nullptr;
    uint32_t number_ = 0;
};

}  // namespace d4r::runtime::capture
