#include <algorithm>

#include "tools/client/d3d12_device.hpp"

namespace d4r::client {
namespace {

/// The mapping ends with the buffer.
std::byte* map(ID3D12Resource& buffer) {
    void* bytes = nullptr;
    check_hresult(buffer.Map(0, nullptr, &bytes), "map a staging buffer");
    return static_cast<std::byte*>(bytes);
}

D3D12_RESOURCE_FLAGS flags_of(const TextureDesc& desc) {
    D3D12_RESOURCE_FLAGS flags = D3D12_RESOURCE_FLAG_NONE;
    if (desc.format.kind != Format::Kind::colour) return D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL;
    if (desc.usage.is_writable() || desc.usage.is_target) flags |= D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
    if (desc.usage.is_target) flags |= D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET;
    if (desc.usage.is_simultaneous) flags |= D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS;
    return flags;
}

D3D12_RESOURCE_STATES state_of(const TextureDesc& desc) {
    if (desc.usage.state == Usage::State::render_target) {
        return desc.format.kind == Format::Kind::colour ? D3D12_RESOURCE_STATE_RENDER_TARGET
                                                        : D3D12_RESOURCE_STATE_DEPTH_WRITE;
    }
    return desc.usage.is_writable() ? D3D12_RESOURCE_STATE_UNORDERED_ACCESS
                                    : D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
}

class D3D12Texture final : public Texture {
public:
    D3D12Texture(D3D12Device& device, const TextureDesc& desc)
        : Texture(desc),
          device_(device),
          resource_(device.create_resource({.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                            .Width = desc.size.width,
                                            .Height = desc.size.height,
                                            .DepthOrArraySize = layers_of(desc),
                                            .MipLevels = levels_of(desc),
                                            .Format = static_cast<DXGI_FORMAT>(desc.format.dxgi),
                                            .SampleDesc = {.Count = 1},
                                            .Flags = flags_of(desc)},
                                           D3D12_HEAP_TYPE_DEFAULT, state_of(desc))) {
        if (desc.format.kind != Format::Kind::depth_stencil) return;
        const UINT stencil = levels_of(desc) * layers_of(desc);
        write({stencil, DXGI_FORMAT_R8_TYPELESS, desc.size.width}, stencil_noise(desc.size));
    }

    [[nodiscard]] void* native() const override { return resource_.Get(); }

    [[nodiscard]] Texels download() override {
        const Plane plane = first_plane();
        const auto buffer = device_.create_buffer(plane.pitch() * desc().size.height, D3D12_HEAP_TYPE_READBACK);
        copy(plane, *buffer.Get(), D3D12_RESOURCE_STATE_COPY_SOURCE);
        const std::byte* const rows = map(*buffer.Get());
        Texels texels(desc().bytes());
        for (size_t y = 0; y < desc().size.height; ++y) {
            std::copy_n(rows + (y * plane.pitch()), plane.row_bytes, &texels[y * plane.row_bytes]);
        }
        return texels;
    }

private:
    struct Plane {
        UINT subresource;
        DXGI_FORMAT format;
        size_t row_bytes;

        [[nodiscard]] size_t pitch() const {
            constexpr size_t alignment = D3D12_TEXTURE_DATA_PITCH_ALIGNMENT;
            return (row_bytes + alignment - 1) / alignment * alignment;
        }
    };

    /// D3D12 copies the depth of a depth-stencil texture as 32 bits a texel.
    [[nodiscard]] Plane first_plane() const {
        const Format& format =
            desc().format.kind == Format::Kind::depth_stencil ? formats::r32_typeless : desc().format;
        return {0, static_cast<DXGI_FORMAT>(format.dxgi), desc().row_bytes()};
    }

    void store(std::span<const std::byte> texels) override { write(first_plane(), texels); }

    void write(const Plane& plane, std::span<const std::byte> texels) {
        const auto buffer = device_.create_buffer(plane.pitch() * desc().size.height, D3D12_HEAP_TYPE_UPLOAD);
        std::byte* const rows = map(*buffer.Get());
        for (size_t y = 0; y < desc().size.height; ++y) {
            std::copy_n(&texels[y * plane.row_bytes], plane.row_bytes, rows + (y * plane.pitch()));
        }
        copy(plane, *buffer.Get(), D3D12_RESOURCE_STATE_COPY_DEST);
    }

    /// `state` is the texture's during the copy, and so gives the direction.
    void copy(const Plane& plane, ID3D12Resource& buffer, D3D12_RESOURCE_STATES state) {
        D3D12_TEXTURE_COPY_LOCATION texture{.pResource = resource_.Get(),
                                            .Type = D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX};
        texture.SubresourceIndex = plane.subresource;
        D3D12_TEXTURE_COPY_LOCATION rows{.pResource = &buffer, .Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT};
        rows.PlacedFootprint.Footprint = {plane.format, desc().size.width, desc().size.height, 1,
                                          static_cast<UINT>(plane.pitch())};
        const bool writes = state == D3D12_RESOURCE_STATE_COPY_DEST;
        device_.run([&](void* commands) {
            auto& list = *static_cast<ID3D12GraphicsCommandList*>(commands);
            const auto transition = [&](D3D12_RESOURCE_STATES from, D3D12_RESOURCE_STATES to) {
                D3D12_RESOURCE_BARRIER barrier{.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION};
                barrier.Transition = {resource_.Get(), D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, from, to};
                list.ResourceBarrier(1, &barrier);
            };
            transition(state_of(desc()), state);
            list.CopyTextureRegion(writes ? &texture : &rows, 0, 0, 0, writes ? &rows : &texture, nullptr);
            transition(state, state_of(desc()));
        });
    }

    D3D12Device& device_;
    ComPtr<ID3D12Resource> resource_;
};

}  // namespace

std::unique_ptr<Texture> D3D12Device::create_texture(const TextureDesc& desc) {
    return std::make_unique<D3D12Texture>(*this, desc);
}

}  // namespace d4r::client
