#include "ngx_shim/layer_proof.hpp"

#include "ngx/extension.hpp"
#include "proxy/proof.hpp"

namespace d4r::ngx {

uint32_t proven_features(const engine::BorrowedDevice& device) {
    return proxy::ask_layer(device.get_device_proc_addr, device.device).value_or(0) & device_feature::all;
}

}  // namespace d4r::ngx
