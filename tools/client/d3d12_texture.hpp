#pragma once

#include "tools/client/d3d12_device.hpp"

namespace d4r::client {

struct D3D12TextureDesc {
    Size size;
    DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN;
    size_t texel_bytes = 0;  ///< of the first plane, which is the one that is copied
    D3D12_RESOURCE_FLAGS flags = D3D12_RESOURCE_FLAG_NONE;
    D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;  ///< in which it rests
    uint16_t mips = 1;  ///< only the first level and layer are copied
    uint16_t layers = 1;
};

/// The plain D3D12 form of a texture: typed, and in the state that NGX asks for.
[[nodiscard]] D3D12TextureDesc to_d3d12(const TextureDesc& desc);

class D3D12Texture final : public Texture {
public:
    D3D12Texture(D3D12Device& device, const D3D12TextureDesc& desc);

    [[nodiscard]] void* resource() override { return resource_.Get(); }
    void upload(std::span<const std::byte> texels) override;
    [[nodiscard]] Texels download() override;

private:
    enum class Direction : uint8_t { from_buffer, to_buffer };

    void copy(ID3D12Resource& buffer, Direction direction);

    D3D12Device& device_;
    D3D12TextureDesc desc_;
    size_t row_bytes_;
    size_t row_pitch_;
    ComPtr<ID3D12Resource> resource_;
};

}  // namespace d4r::client
