#pragma once

#include "ngx/d3d.hpp"
#include "tests/support/player.hpp"
#include "tools/client/d3d12_device.hpp"
#include "tools/client/library.hpp"

namespace d4r::games {

/// A fixture with a device for each test.
template <Rig::Start start>
struct OnD3D12 {
    const Rig rig{{.api = Api::d3d12}, start};
    D3D12Device& device = dynamic_cast<D3D12Device&>(rig.device());
    const ngx::D3D12::Exports exports = rig.library().exports<ngx::D3D12::Exports>();
};

using D3D12Rig = OnD3D12<Rig::Start::initialised>;
using BareD3D12Rig = OnD3D12<Rig::Start::bare>;

}  // namespace d4r::games
