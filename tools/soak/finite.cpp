#include "tools/soak/finite.hpp"

namespace d4r::soak {
namespace {

namespace vk = engine::vk;

constexpr uint32_t workgroup_side = 8;
constexpr uint32_t spirv[] = {
#include "finite.inc"
};

}  // namespace

FiniteCheck::FiniteCheck(const client::VulkanDevice& device, const client::VulkanTexture& output)
    : size_{output.desc().size.width, output.desc().size.height},
      context_({device.instance(), device.gpu(), device.handle(), vkGetInstanceProcAddr, vkGetDeviceProcAddr}),
      set_layout_(context_, {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}),
      layout_(context_, {set_layout_.handle()}, 0),
      pipeline_(layout_, {.spirv = spirv}),
      counts_(context_, sizeof(Counts), vk::Location::host),
      sets_(set_layout_, 1) {
    sets_.write(0, {VkDescriptorImageInfo{VK_NULL_HANDLE, output.view(), VK_IMAGE_LAYOUT_GENERAL}, counts_.whole()});
    std::ignore = take();
}

void FiniteCheck::record(VkCommandBuffer cmd) const {
    const vk::Commands commands(context_, cmd);
    commands.bind(layout_, {sets_[0]});
    commands.dispatch(pipeline_, vk::divide_up(size_.width, workgroup_side),
                      vk::divide_up(size_.height, workgroup_side));
}

FiniteCheck::Counts FiniteCheck::take() {
    return std::exchange(*reinterpret_cast<Counts*>(counts_.bytes().data()), {});
}

}  // namespace d4r::soak
