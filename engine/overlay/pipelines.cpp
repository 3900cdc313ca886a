#include "engine/overlay/pipelines.hpp"

#include "engine/base/embedded.hpp"

namespace d4r::engine {

OverlayPass::OverlayPass(const Stages& stages, std::vector<VkDescriptorType> bindings, uint32_t push_bytes,
                         const char* name)
    : bilinear_(stages.bilinear()),
      own_layout_(stages.game_layout().context(), std::move(bindings)),
      layout_(own_layout_.context(), {own_layout_.handle(), stages.game_layout().handle()}, push_bytes),
      pipeline_(layout_, {.spirv = shader(storing_kernel(name, own_layout_.context()))}) {}

}  // namespace d4r::engine
