// Compute pipelines, and the descriptor sets that feed them.
#pragma once

#include "engine/base/context.hpp"

#include <initializer_list>
#include <memory>

namespace d4r::engine::vk {

/// Binding i has types[i] and one descriptor.
class SetLayout {
public:
    SetLayout(const Context& context, std::vector<VkDescriptorType> types);

    [[nodiscard]] VkDescriptorSetLayout handle() const { return layout_.get(); }
    [[nodiscard]] const Context& context() const { return layout_.context(); }
    [[nodiscard]] std::span<const VkDescriptorType> types() const { return types_; }

private:
    std::vector<VkDescriptorType> types_;
    Owned<VkDescriptorSetLayout, &VolkDeviceTable::vkDestroyDescriptorSetLayout> layout_;
};

/// What one binding points at: a buffer range or an image.
struct Descriptor {
    // NOLINTBEGIN(google-explicit-constructor): lets a caller list bindings in braces
    Descriptor(const VkDescriptorBufferInfo& range) : buffer(range) {}
    Descriptor(const VkDescriptorImageInfo& view) : image(view) {}
    // NOLINTEND(google-explicit-constructor)
    VkDescriptorBufferInfo buffer{};
    VkDescriptorImageInfo image{};
};

/// A fixed number of sets of one layout, which outlives them.
class DescriptorSets {
public:
    DescriptorSets(const SetLayout& layout, uint32_t count);

    [[nodiscard]] VkDescriptorSet operator[](size_t index) const { return sets_[index]; }
    /// Points bindings 0, 1, ... of one set at these.
    void write(size_t index, std::span<const Descriptor> descriptors) const;
    void write(size_t index, std::initializer_list<Descriptor> descriptors) const {
        write(index, std::span(descriptors.begin(), descriptors.size()));
    }

private:
    const SetLayout* layout_;
    Owned<VkDescriptorPool, &VolkDeviceTable::vkDestroyDescriptorPool> pool_;
    std::vector<VkDescriptorSet> sets_;
};

class PipelineLayout {
public:
    PipelineLayout(const Context& context, std::initializer_list<VkDescriptorSetLayout> sets, uint32_t push_bytes);

    [[nodiscard]] VkPipelineLayout handle() const { return layout_.get(); }
    [[nodiscard]] const Context& context() const { return layout_.context(); }

private:
    Owned<VkPipelineLayout, &VolkDeviceTable::vkDestroyPipelineLayout> layout_;
};

struct PipelineDesc {
    std::span<const uint32_t> spirv;
    std::vector<uint32_t> constants;  ///< constant_id i gets constants[i]
    uint32_t subgroup_size = 0;       ///< if not 0, requires full subgroups of this size
    VkPipelineCreateFlags flags = 0;
};

class Pipeline {
public:
    using Handle = Owned<VkPipeline, &VolkDeviceTable::vkDestroyPipeline>;

    Pipeline() = default;
    /// Compiles it, or leaves that to the thread's PipelineBatch if it has one.
    Pipeline(const PipelineLayout& layout, const PipelineDesc& desc);

    [[nodiscard]] bool empty() const { return !pipeline_; }
    [[nodiscard]] VkPipeline handle() const { return pipeline_ ? pipeline_->get() : VK_NULL_HANDLE; }

    [[nodiscard]] static Handle compile(const Context& context, VkPipelineLayout layout, const PipelineDesc& desc);

private:
    std::unique_ptr<Handle> pipeline_;  ///< it stays where the batch will find it
};

}  // namespace d4r::engine::vk
