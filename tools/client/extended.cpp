#include "tools/client/extended.hpp"

#include "tools/client/vulkan_device.hpp"

namespace d4r::client {

uint32_t plain_number(ngx::Preset preset) {
    return static_cast<uint32_t>(std::ranges::find(ngx::all_presets, preset) - ngx::all_presets);
}

uint64_t ExtendedAbi::memory_bytes() const {
    const std::scoped_lock lock(mutex_);
    const auto live = std::ranges::find_if(features_, &Feature::is_live);
    return live == features_.end() ? 0 : (*live)->answers().memory_bytes;
}

ExtendedFeature::ExtendedFeature(ExtendedAbi& abi, FeatureDesc desc)
    : abi_(abi),
      desc_(std::move(desc)),
      extension_{.preset = plain_number(desc_.preset),
                 .backend = static_cast<uint32_t>(desc_.backend),
                 .model = desc_.model.empty() ? nullptr : desc_.model.c_str()} {
    if (const auto* vulkan = dynamic_cast<const VulkanDevice*>(&abi.device)) {
        extension_.instance = vulkan->instance();
        extension_.device_features = vulkan->enabled_features();
    }
    const std::scoped_lock lock(abi_.mutex_);
    abi_.features_.insert(this);
}

ExtendedFeature::~ExtendedFeature() {
    const std::scoped_lock lock(abi_.mutex_);
    abi_.features_.erase(this);
}

std::vector<std::string> ExtendedFeature::stage_names() const {
    const Extension told = answers();
    return {told.stage_names, told.stage_names + told.stage_count};
}

Extension ExtendedFeature::answers() const {
    Extension extension = extension_;
    check(exchange(extension), "ask the library what it runs");
    return extension;
}

Extension* ExtendedFeature::wishes() {
    const bool has_any = extension_.device_features != 0 || extension_.preset != 0 || extension_.backend != 0 ||
                         extension_.model != nullptr;
    return has_any ? &extension_ : nullptr;
}

void ExtendedFeature::ask_for_timestamps(const FrameDesc& frame) {
    if (!frame.timestamp_pool && !extension_.timestamp_pool) return;
    extension_.timestamp_pool = static_cast<VkQueryPool>(frame.timestamp_pool);
    extension_.first_timestamp = frame.first_timestamp;
    std::ignore = answers();
}

}  // namespace d4r::client
