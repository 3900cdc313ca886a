#include "engine/networks/unet/unet.hpp"

#include "engine/base/embedded.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

/// Weights, source, the first layer's skip, the second's, and the pool or result.
constexpr size_t bindings = 5;

struct DispatchConstants {
    VkExtent2D size;
    uint32_t first_weights;
    uint32_t second_weights;
    uint32_t next_weights;
    uint32_t next_weights_end;
    uint32_t zero = 0;
};

/// There is a set for every run of one or two layers, whether or not the table has it.
size_t set_index(size_t first_layer, size_t last_layer) {
    return first_layer + last_layer;
}

/// Keeps only what decides the order of a dispatch's weights.
Tiling weight_order(const Tiling& tiling) {
    return {.layer = tiling.layer,
            .second = tiling.second ? std::optional(Split{}) : std::nullopt,
            .winograd = tiling.winograd,
            .paired = tiling.paired};
}

}  // namespace

Unet::Unet(const vk::Context& context, const Model& model, const Capabilities& caps, PackedWeights& weights,
           std::span<const Tiling> table)
    : shape_(caps, context.properties()),
      set_layout_(context, std::vector(bindings, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)),
      layout_(context, {set_layout_.handle()}, sizeof(DispatchConstants)) {
    for (const Tiling& tiling : table) {
        pack(model, tiling, weights);
        kernels_.push_back(build(tiling));
    }
}

void Unet::pack(const Model& model, const Tiling& tiling, PackedWeights& weights) {
    const auto pack_layer = [&](uint32_t index) {
        const ProductForm form{shape_.halves, shape_.matrix.k, tiling.paired ? Terms::paired : Terms::spread,
                               tiling.winograd && index == tiling.layer};
        return pack_filter(model.convolution(unet_layers[index].shape).filter(), form, weights);
    };
    WeightRange range{pack_layer(tiling.layer)};
    range.second = tiling.second ? pack_layer(tiling.last_layer()) : range.first;
    range.end = static_cast<uint32_t>(weights.size() * sizeof(uint32_t) / group_bytes);
    packed_[weight_order(tiling)] = range;
}

Unet::Kernel Unet::build(const Tiling& tiling, VkPipelineCreateFlags flags) const {
    const UnetLayer& layer = unet_layers[tiling.layer];
    if (!fits(tiling, shape_)) {
        throw Error(Fault::unsupported_device, "this GPU cannot run the workgroups of layer " +
                                                   std::string(layer.shape.name) + " in teams of " +
                                                   std::to_string(shape_.lanes) + " lanes");
    }
    // Requiring a size limits the subgroups in a workgroup, so it is done only where a team is one subgroup.
    const uint32_t subgroup_size = shape_.subgroup_size == shape_.lanes ? shape_.lanes : 0;
    const std::string_view name = layer.role == UnetRole::down ? "unet_encoder" : "unet_decoder";
    return {tiling, packed_.at(weight_order(tiling)),
            vk::Pipeline(layout_, {.spirv = shader(name, shape_),
                                   .constants = shader_constants(tiling, shape_),
                                   .subgroup_size = subgroup_size,
                                   .flags = flags})};
}

UnetPass::UnetPass(const Unet& unet, const UnetPlan& plan, const UnetBuffers& buffers)
    : unet_(&unet), sets_(unet.set_layout_, 2 * unet_layers.size()) {
    const auto range = [&](const UnetRegion& region) {
        const std::array stores{buffers.temporary, buffers.skip0, buffers.up1};
        return VkDescriptorBufferInfo{stores.at(static_cast<size_t>(region.store)), region.offset, region.size};
    };
    for (size_t first = 0; first < unet_layers.size(); ++first) {
        for (size_t last = first; last <= first + 1 && last < unet_layers.size(); ++last) {
            const UnetLayer& layer = unet_layers[first];
            const UnetRegion source = plan.source(first);
            const UnetRegion result = layer.role == UnetRole::down ? plan.pools[last] : plan.results[last];
            if (source.size == 0 || result.size == 0) {
                continue;
            }
            // A binding that the kernel leaves alone repeats one with the same access.
            const UnetRegion skip = layer.role == UnetRole::plain ? source : plan.results[layer.level];
            const VkDescriptorBufferInfo weights{buffers.weights, 0, VK_WHOLE_SIZE};
            sets_.write(set_index(first, last),
                        {weights, range(source), range(skip), range(plan.results[last]), range(result)});
        }
    }
}

void UnetPass::record(const vk::Commands& commands, VkExtent2D tokens) const {
    for (const Unet::Kernel& kernel : unet_->kernels()) {
        if (kernel.tiling.layer > 0) {
            commands.barrier();
        }
        record(commands, tokens, kernel, &kernel != &unet_->kernels().back() ? &kernel + 1 : nullptr);
    }
}

void UnetPass::record(const vk::Commands& commands, VkExtent2D tokens, const Unet::Kernel& kernel,
                      const Unet::Kernel* next) const {
    const Tiling& tiling = kernel.tiling;
    const VkExtent2D size = level_size(tokens, unet_layers[tiling.layer].level);
    const WeightRange warmed = next != nullptr ? next->weights : WeightRange{};
    commands.bind(unet_->layout_, {sets_[set_index(tiling.layer, tiling.last_layer())]});
    commands.push(unet_->layout_,
                  DispatchConstants{size, kernel.weights.first, kernel.weights.second, warmed.first, warmed.end});
    commands.dispatch(kernel.pipeline, vk::divide_up(size.width, tiling.width),
                      vk::divide_up(size.height, tiling.height), tiling.slices);
}

}  // namespace d4r::engine
