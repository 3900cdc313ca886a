#include "runtime/capture/frame_copy.hpp"

#include <algorithm>
#include <atomic>

#include "engine/base/embedded.hpp"
#include "engine/base/formats.hpp"
#include "runtime/capture/description.hpp"
#include "runtime/capture/texel_layout.hpp"

namespace d4r::runtime::capture {
namespace {

namespace vk = engine::vk;

namespace glsl {
using uint = uint32_t;
using uvec4 = std::array<uint32_t, 4>;
using ivec2 = std::array<int32_t, 2>;
#include "shaders/capture/interface.h"
}  // namespace glsl

static_assert(Encoding{glsl::ENCODING_UNORM} == Encoding::unorm && Encoding{glsl::ENCODING_SNORM} == Encoding::snorm &&
              Encoding{glsl::ENCODING_SRGB} == Encoding::srgb && Encoding{glsl::ENCODING_REAL} == Encoding::real);

constexpr VkDeviceSize word_bytes = sizeof(uint32_t);

std::optional<std::string> shader_name(const vk::Context& context, const Image& image) {
    if (image.role != Role::output) return "capture_input";
    if (context.has_format_features2() &&
        (context.format_features(image.given_format) & VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT) != 0) {
        return "capture_output";
    }
    const auto& typed = engine::typed_output_formats;
    const auto* format = std::ranges::find(typed, image.given_format);
    if (format == typed.end()) return std::nullopt;
    return "capture_output_" + std::to_string(format - typed.begin());
}

}  // namespace

CopyKernels::Layout::Layout(const vk::Context& context, VkDescriptorType image)
    : set(context, {image, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}),
      pipeline(context, {set.handle()}, sizeof(glsl::CopyConstants)) {}

CopyKernels::CopyKernels(const engine::BorrowedDevice& device)
    : context_(device),
      sampled_(context_, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE),
      storage_(context_, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) {}

const vk::Pipeline* CopyKernels::pipeline(const Image& image) {
    const std::optional<std::string> name = shader_name(context_, image);
    if (!name) return nullptr;
    const vk::PipelineDesc desc{.spirv = engine::shader(*name)};
    return &pipelines_.try_emplace(*name, layout(image.role).pipeline, desc).first->second;
}

FrameCopy::FrameCopy(CopyKernels& kernels, const engine::UpscalerDesc& desc, const engine::Frame& frame)
    : kernels_(kernels) {
    const VkExtent2D output = frame.output_within(desc.output);
    add(Role::colour, frame.colour, frame.render);
    if (frame.depth) add(Role::depth, *frame.depth, frame.render);
    add(Role::motion, frame.motion, desc.motion_at_render_size ? frame.render : output);
    if (frame.exposure) add(Role::exposure, *frame.exposure, {1, 1});
    if (frame.bias_current) add(Role::bias_current, *frame.bias_current, frame.render);
    add(Role::output, frame.output, output);
}

void FrameCopy::add(Role role, const engine::ImageRegion& region, VkExtent2D size) {
    const TexelLayout& layout = stored_layout(region.format, role);
    const Image image{role, region.format, layout.format, region.extent, region.origin, size};
    check_image(image);

    const VkPhysicalDeviceLimits& limits = kernels_.context().limits();
    const vk::Pipeline* pipeline = kernels_.pipeline(image);
    const VkDeviceSize bytes = pipeline ? layout.bytes_of(size) : 0;
    if (bytes > limits.maxStorageBufferRange) throw std::runtime_error("an image is too large for this GPU to copy");
    const VkDeviceSize offset = vk::round_up(buffer_bytes_, limits.minStorageBufferOffsetAlignment);
    const VkImageLayout image_layout = role == Role::output ? VK_IMAGE_LAYOUT_GENERAL : region.layout;
    parts_.push_back(
        {image, {VK_NULL_HANDLE, region.view, image_layout}, pipeline, offset, bytes, {kernels_.layout(role).set, 1}});
    buffer_bytes_ = offset + vk::round_up(bytes, word_bytes);
}

void FrameCopy::attach(const vk::Buffer& buffer, uint32_t number) {
    buffer_ = &buffer;
    number_ = number;
    for (const Part& part : parts_) {
        if (!part.pipeline) continue;
        part.set.write(
            0, {part.view, VkDescriptorBufferInfo{buffer.handle(), part.offset, vk::round_up(part.bytes, word_bytes)}});
    }
}

void FrameCopy::record(const vk::Commands& commands, const Part& part) const {
    if (!part.pipeline) return;
    const Image& image = part.image;
    const TexelLayout& layout = *texel_layout(image.format);
    const vk::PipelineLayout& pipeline_layout = kernels_.layout(image.role).pipeline;
    commands.bind(pipeline_layout, {part.set[0]});
    commands.push(pipeline_layout, glsl::CopyConstants{.bits = layout.bits,
                                                       .first_bit = layout.first_bit,
                                                       .origin = {image.origin.x, image.origin.y},
                                                       .width = image.size.width,
                                                       .texel_count = image.size.width * image.size.height,
                                                       .texel_bytes = layout.bytes,
                                                       .encoding = static_cast<uint32_t>(layout.encoding)});
    const auto groups = static_cast<uint32_t>(vk::divide_up(part.bytes, word_bytes * glsl::COPY_THREADS));
    commands.dispatch(*part.pipeline, std::min(groups, glsl::COPY_GROUPS_IN_ROW),
                      vk::divide_up(groups, glsl::COPY_GROUPS_IN_ROW));
}

// The engine's frame, which comes between these two, starts and ends with a full barrier.
void FrameCopy::record_inputs(const vk::Commands& commands) const {
    commands.barrier(vk::any_scope, vk::compute_scope);
    for (const Part& part : std::span(parts_).first(parts_.size() - 1)) record(commands, part);
}

void FrameCopy::record_output(const vk::Commands& commands) const {
    record(commands, parts_.back());
    commands.barrier(vk::any_scope, vk::any_scope);
    commands.barrier(vk::compute_scope, vk::host_scope);
    commands.api().vkCmdFillBuffer(commands.handle(), buffer_->handle(), 0, word_bytes, number_);
    commands.barrier(vk::transfer_scope, vk::host_scope);
}

bool FrameCopy::has_run() const {
    auto& word = *reinterpret_cast<uint32_t*>(buffer_->bytes().data());
    return std::atomic_ref(word).load(std::memory_order_acquire) == number_;
}

std::vector<Image> FrameCopy::images() const {
    std::vector<Image> images;
    images.reserve(parts_.size());
    for (const Part& part : parts_) images.push_back(part.image);
    return images;
}

std::vector<Texels> FrameCopy::read() const {
    std::vector<Texels> texels;
    for (const Part& part : parts_) {
        const std::span<const std::byte> bytes = buffer_->bytes().subspan(part.offset, part.bytes);
        texels.emplace_back(bytes.begin(), bytes.end());
    }
    return texels;
}

}  // namespace d4r::runtime::capture
