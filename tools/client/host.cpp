#include "tools/client/host.hpp"

#include "tools/client/files.hpp"
#include "tools/client/library.hpp"
#include "tools/client/ngx.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::client {

Host::Host(const HostOptions& options)
    : library_(std::make_unique<Library>(options.library.empty() ? find_library() : utf8_path(options.library))),
      device_(make_device(options.device)),
      ngx_(std::make_unique<Ngx>(*library_, *device_)),
      shuts_down_(options.initialise) {
    if (options.initialise) check(ngx_->init(capture_log(options.echo_log)), "initialise NGX");
}

Host::~Host() {
    if (shuts_down_) ngx_->shutdown();
}

Abi& Host::abi() const {
    return *ngx_;
}

VulkanDevice& Host::vulkan() const {
    return dynamic_cast<VulkanDevice&>(*device_);
}

}  // namespace d4r::client
