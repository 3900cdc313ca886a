#include "tools/client/host.hpp"

#include "tools/client/ffx.hpp"
#include "tools/client/files.hpp"
#include "tools/client/library.hpp"
#include "tools/client/ngx.hpp"
#include "tools/client/sdk.hpp"
#include "tools/client/vulkan_device.hpp"
#include "tools/client/xess.hpp"

namespace d4r::client {
namespace {

std::unique_ptr<Abi> make_abi(Front front, const Library& library, Device& device) {
    switch (front) {
    case Front::ffx: return std::make_unique<Ffx>(library, device);
    case Front::xess: return std::make_unique<Xess>(library, device);
    case Front::d4r: return std::make_unique<Sdk>(library, device);
    default: return std::make_unique<Ngx>(library, device);
    }
}

}  // namespace

Host::Host(const HostOptions& options)
    : library_(std::make_unique<Library>(
          options.library.empty() ? find_library(options.front, options.device.api) : utf8_path(options.library),
          options.front)),
      device_(make_device(options.device)),
      abi_(make_abi(options.front, *library_, *device_)),
      front_(options.front),
      shuts_down_(options.initialise) {
    echo_log(options.echo_log);
    if (options.initialise) abi_->start({});
}

Host::~Host() {
    if (shuts_down_) abi_->stop();
}

Ngx& Host::ngx() const {
    return dynamic_cast<Ngx&>(*abi_);
}

VulkanDevice& Host::vulkan() const {
    return dynamic_cast<VulkanDevice&>(*device_);
}

}  // namespace d4r::client
