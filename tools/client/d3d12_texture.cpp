#include "tools/client/d3d12_texture.hpp"

#include <algorithm>

#include "tools/client/direct3d.hpp"
#include "tools/client/error.hpp"

namespace d4r::client {
namespace {

constexpr size_t pitch_alignment = D3D12_TEXTURE_DATA_PITCH_ALIGNMENT;

/// The mapping ends with the buffer.
std::byte* map(ID3D12Resource& buffer) {
    void* bytes = nullptr;
    check_hresult(buffer.Map(0, nullptr, &bytes), "map a staging buffer");
    return static_cast<std::byte*>(bytes);
}

/// D3D12 copies the depth of a depth-stencil texture as 32 bits a texel.
DXGI_FORMAT first_plane_format(DXGI_FORMAT format) {
    switch (format) {
    case DXGI_FORMAT_R32G8X24_TYPELESS:
    case DXGI_FORMAT_D32_FLOAT_S8X24_UINT:
    case DXGI_FORMAT_R24G8_TYPELESS:
    case DXGI_FORMAT_D24_UNORM_S8_UINT: return DXGI_FORMAT_R32_TYPELESS;
    default: return format;
    }
}

}  // namespace

D3D12TextureDesc to_d3d12(const TextureDesc& desc) {
    D3D12TextureDesc result{desc.size, to_dxgi(desc.format), texel_bytes(desc.format)};
    if (desc.role == TextureDesc::Role::output) {
        result.flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
        result.state = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
    }
    return result;
}

D3D12Texture::D3D12Texture(D3D12Device& device, const D3D12TextureDesc& desc)
    : device_(device),
      desc_(desc),
      row_bytes_(desc.size.width * desc.texel_bytes),
      row_pitch_((row_bytes_ + pitch_alignment - 1) / pitch_alignment * pitch_alignment),
      resource_(device.create_resource({.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                        .Width = desc.size.width,
                                        .Height = desc.size.height,
                                        .DepthOrArraySize = desc.layers,
                                        .MipLevels = desc.mips,
                                        .Format = desc.format,
                                        .SampleDesc = {.Count = 1},
                                        .Flags = desc.flags},
                                       D3D12_HEAP_TYPE_DEFAULT, desc.state)) {}

void D3D12Texture::upload(std::span<const std::byte> texels) {
    if (texels.size() != row_bytes_ * desc_.size.height) throw Error("the texels do not fit their texture");
    const auto buffer = device_.create_buffer(row_pitch_ * desc_.size.height, D3D12_HEAP_TYPE_UPLOAD);
    std::byte* const rows = map(*buffer.Get());
    for (size_t y = 0; y < desc_.size.height; ++y) {
        std::copy_n(&texels[y * row_bytes_], row_bytes_, rows + (y * row_pitch_));
    }
    copy(*buffer.Get(), Direction::from_buffer);
}

Texels D3D12Texture::download() {
    const auto buffer = device_.create_buffer(row_pitch_ * desc_.size.height, D3D12_HEAP_TYPE_READBACK);
    copy(*buffer.Get(), Direction::to_buffer);
    const std::byte* const rows = map(*buffer.Get());
    Texels texels(row_bytes_ * desc_.size.height);
    for (size_t y = 0; y < desc_.size.height; ++y) {
        std::copy_n(rows + (y * row_pitch_), row_bytes_, &texels[y * row_bytes_]);
    }
    return texels;
}

void D3D12Texture::copy(ID3D12Resource& buffer, Direction direction) {
    const D3D12_TEXTURE_COPY_LOCATION texture{.pResource = resource_.Get(),
                                              .Type = D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX};
    D3D12_TEXTURE_COPY_LOCATION rows{.pResource = &buffer, .Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT};
    rows.PlacedFootprint.Footprint = {first_plane_format(desc_.format), desc_.size.width, desc_.size.height, 1,
                                      static_cast<UINT>(row_pitch_)};
    const bool writes = direction == Direction::from_buffer;
    const auto state = writes ? D3D12_RESOURCE_STATE_COPY_DEST : D3D12_RESOURCE_STATE_COPY_SOURCE;
    device_.run([&](ID3D12GraphicsCommandList& list) {
        transition(list, *resource_.Get(), desc_.state, state);
        list.CopyTextureRegion(writes ? &texture : &rows, 0, 0, 0, writes ? &rows : &texture, nullptr);
        transition(list, *resource_.Get(), state, desc_.state);
    });
}

}  // namespace d4r::client
