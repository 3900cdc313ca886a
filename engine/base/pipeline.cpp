#include "engine/base/pipeline.hpp"

#include "engine/base/background.hpp"
#include "engine/base/pipeline_batch.hpp"
#include "engine/base/pipeline_cache.hpp"

namespace d4r::engine::vk {

SetLayout::SetLayout(const Context& context, std::vector<VkDescriptorType> types) : types_(std::move(types)) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    bindings.reserve(types_.size());
    for (const VkDescriptorType type : types_) {
        bindings.push_back({static_cast<uint32_t>(bindings.size()), type, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr});
    }
    const VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               .bindingCount = static_cast<uint32_t>(bindings.size()),
                                               .pBindings = bindings.data()};
    layout_ = create<decltype(layout_)>(context, &VolkDeviceTable::vkCreateDescriptorSetLayout, info,
                                        "create a descriptor set layout");
}

DescriptorSets::DescriptorSets(const SetLayout& layout, uint32_t count) : layout_(&layout), sets_(count) {
    const Context& context = layout.context();
    std::vector<VkDescriptorPoolSize> sizes;
    for (const VkDescriptorType type : layout.types()) {
        sizes.push_back({type, count});
    }
    const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = count,
                                          .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                          .pPoolSizes = sizes.data()};
    pool_ =
        create<decltype(pool_)>(context, &VolkDeviceTable::vkCreateDescriptorPool, pool, "create a descriptor pool");

    const std::vector<VkDescriptorSetLayout> layouts(count, layout.handle());
    const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = pool_.get(),
                                           .descriptorSetCount = count,
                                           .pSetLayouts = layouts.data()};
    check(context.api().vkAllocateDescriptorSets(context.device(), &info, sets_.data()), "allocate descriptor sets");
}

void DescriptorSets::write(size_t index, std::span<const Descriptor> descriptors) const {
    const Context& context = layout_->context();
    std::vector<VkWriteDescriptorSet> writes(descriptors.size());
    for (uint32_t binding = 0; binding < descriptors.size(); ++binding) {
        writes[binding] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                           .dstSet = sets_[index],
                           .dstBinding = binding,
                           .descriptorCount = 1,
                           .descriptorType = layout_->types()[binding],
                           .pImageInfo = &descriptors[binding].image,
                           .pBufferInfo = &descriptors[binding].buffer};
    }
    context.api().vkUpdateDescriptorSets(context.device(), static_cast<uint32_t>(writes.size()), writes.data(), 0,
                                         nullptr);
}

PipelineLayout::PipelineLayout(const Context& context, std::initializer_list<VkDescriptorSetLayout> sets,
                               uint32_t push_bytes) {
    const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_bytes};
    const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = static_cast<uint32_t>(sets.size()),
                                          .pSetLayouts = sets.begin(),
                                          .pushConstantRangeCount = push_bytes != 0 ? 1U : 0U,
                                          .pPushConstantRanges = &push};
    layout_ =
        create<decltype(layout_)>(context, &VolkDeviceTable::vkCreatePipelineLayout, info, "create a pipeline layout");
}

Pipeline::Pipeline(const PipelineLayout& layout, const PipelineDesc& desc) : pipeline_(std::make_unique<Handle>()) {
    if (PipelineBatch* batch = PipelineBatch::of_thread()) {
        batch->add(*pipeline_, layout.handle(), desc);
    } else {
        *pipeline_ = compile(layout.context(), layout.handle(), desc);
    }
}

Pipeline::Handle Pipeline::compile(const Context& context, VkPipelineLayout layout, const PipelineDesc& desc) {
    throw_if_cancelled();
    const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = desc.spirv.size_bytes(),
                                        .pCode = desc.spirv.data()};
    const auto module = create<Owned<VkShaderModule, &VolkDeviceTable::vkDestroyShaderModule>>(
        context, &VolkDeviceTable::vkCreateShaderModule, code, "create a shader module");

    constexpr uint32_t word = sizeof(uint32_t);
    std::vector<VkSpecializationMapEntry> entries;
    entries.reserve(desc.constants.size());
    for (uint32_t id = 0; id < desc.constants.size(); ++id) {
        entries.push_back({id, id * word, word});
    }
    const VkSpecializationInfo constants{static_cast<uint32_t>(entries.size()), entries.data(), entries.size() * word,
                                         desc.constants.data()};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = desc.subgroup_size};
    VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                     .flags = desc.flags,
                                     .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                               .module = module.get(),
                                               .pName = "main",
                                               .pSpecializationInfo = &constants},
                                     .layout = layout};
    if (desc.subgroup_size != 0) {
        info.stage.pNext = &subgroup;
        info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
    const PipelineCache cache(context, desc);
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(context.api().vkCreateComputePipelines(context.device(), cache.handle(), 1, &info, nullptr, &pipeline),
          "build a compute pipeline");
    Handle owned(context, pipeline);
    cache.save();
    return owned;
}

}  // namespace d4r::engine::vk
