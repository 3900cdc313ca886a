#include <cstdlib>
#include <stdexcept>

#include "tools/client/d3d11_host.hpp"
#include "tools/client/d3d12_device.hpp"
#include "tools/client/d3d12_texture.hpp"
#include "rig.hpp"

namespace d4r::games {
namespace {

constexpr uint16_t sibling_count = 3;

uint16_t levels(const TextureDesc& desc) {
    return desc.has_siblings && desc.size.pixels() > 1 ? sibling_count : 1;
}

uint16_t layers(const TextureDesc& desc) {
    return desc.has_siblings ? sibling_count : 1;
}

/// Direct3D 11 uploads depth and stencil together.
class InterleavedDepth final : public Texture {
public:
    InterleavedDepth(ID3D11Device& device, const D3D11_TEXTURE2D_DESC& desc, const Format& format)
        : stencil_at_(format.fields[0].bits / 8),
          texel_bytes_(stencil_at_ < format.bytes ? format.bytes : 2 * format.bytes),
          stencil_(stencil_noise({desc.Width, desc.Height})),
          texture_(device, desc, texel_bytes_) {}

    void* resource() override { return texture_.resource(); }
    Texels download() override { throw std::logic_error("depth is only uploaded"); }
    void upload(std::span<const std::byte> depth) override {
        Texels both(stencil_.size() * texel_bytes_);
        for (size_t texel = 0; texel < stencil_.size(); ++texel) {
            std::copy_n(&depth[texel * sizeof(uint32_t)], stencil_at_, &both[texel * texel_bytes_]);
            both[texel * texel_bytes_ + stencil_at_] = stencil_[texel];
        }
        texture_.upload(both);
    }

private:
    size_t stencil_at_;
    size_t texel_bytes_;
    Texels stencil_;
    client::D3D11Texture texture_;
};

template <typename Version>
class Direct3DRig : public RigOn<typename Version::Exports, typename Version::Commands*> {
public:
    Result requirement(const ngx::Discovery& discovery, ngx::Requirement& answer) override {
        return this->exports.GetFeatureRequirements(client::choose_adapter("").Get(), &discovery, &answer);
    }
};

class D3D11Rig final : public Direct3DRig<ngx::D3D11> {
public:
    ~D3D11Rig() override { exports.Shutdown1(&host_.device()); }

    [[nodiscard]] Api api() const override { return Api::d3d11; }
    Result init() override { return exports.Init_Ext(1, L".", &host_.device(), ngx::api_version, &logging_info()); }
    void record(const std::function<void(void*)>& calls) override { host_.run(calls); }
    void finish() override {}

    std::unique_ptr<Texture> texture(const TextureDesc& desc) override {
        const Format& format = *desc.format;
        UINT bind = D3D11_BIND_SHADER_RESOURCE;
        if (format.kind != Format::Kind::colour) bind |= D3D11_BIND_DEPTH_STENCIL;
        if (desc.is_output) bind |= desc.writable ? D3D11_BIND_UNORDERED_ACCESS : D3D11_BIND_RENDER_TARGET;
        const D3D11_TEXTURE2D_DESC native{.Width = desc.size.width,
                                          .Height = desc.size.height,
                                          .MipLevels = levels(desc),
                                          .ArraySize = layers(desc),
                                          .Format = static_cast<DXGI_FORMAT>(format.dxgi),
                                          .SampleDesc = {.Count = 1},
                                          .BindFlags = bind};
        if (format.kind == Format::Kind::depth_stencil) {
            return std::make_unique<InterleavedDepth>(host_.device(), native, format);
        }
        return std::make_unique<client::D3D11Texture>(host_.device(), native, format.bytes);
    }

private:
    client::D3D11Host host_{{.initialise_ngx = false}};
};

class D3D12Rig final : public Direct3DRig<ngx::D3D12> {
public:
    ~D3D12Rig() override { exports.Shutdown1(device_.handle()); }

    [[nodiscard]] Api api() const override { return Api::d3d12; }
    Result init() override { return exports.Init_Ext(1, L".", device_.handle(), ngx::api_version, &logging_info()); }
    void record(const std::function<void(void*)>& calls) override {
        device_.record([&](ID3D12GraphicsCommandList& list) { calls(&list); });
    }
    void finish() override { device_.finish(); }

    std::unique_ptr<Texture> texture(const TextureDesc& desc) override {
        const Format& format = *desc.format;
        client::D3D12TextureDesc native{.size = desc.size,
                                        .format = static_cast<DXGI_FORMAT>(format.dxgi),
                                        .texel_bytes = format.bytes,
                                        .mips = levels(desc),
                                        .layers = layers(desc)};
        if (format.kind != Format::Kind::colour) native.flags = D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL;
        if (desc.writable) {
            native.flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
            native.state = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
        }
        auto texture = std::make_unique<client::D3D12Texture>(device_, native);
        if (format.kind == Format::Kind::depth_stencil) scribble_on_stencil(*texture, native);
        return texture;
    }

private:
    void scribble_on_stencil(Texture& depth, const client::D3D12TextureDesc& desc) {
        constexpr UINT pitch = D3D12_TEXTURE_DATA_PITCH_ALIGNMENT;
        const Texels noise = stencil_noise({pitch, desc.size.height});
        const auto buffer = device_.create_buffer(noise.size(), D3D12_HEAP_TYPE_UPLOAD);
        void* bytes = nullptr;
        REQUIRE(SUCCEEDED(buffer->Map(0, nullptr, &bytes)));
        std::ranges::copy(noise, static_cast<std::byte*>(bytes));

        auto& texture = *static_cast<ID3D12Resource*>(depth.resource());
        D3D12_TEXTURE_COPY_LOCATION stencil{.pResource = &texture, .Type = D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX};
        stencil.SubresourceIndex = desc.mips * desc.layers;
        D3D12_TEXTURE_COPY_LOCATION rows{.pResource = buffer.Get(), .Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT};
        rows.PlacedFootprint.Footprint = {DXGI_FORMAT_R8_TYPELESS, desc.size.width, desc.size.height, 1, pitch};
        device_.run([&](ID3D12GraphicsCommandList& list) {
            client::transition(list, texture, desc.state, D3D12_RESOURCE_STATE_COPY_DEST);
            list.CopyTextureRegion(&stencil, 0, 0, 0, &rows, nullptr);
            client::transition(list, texture, D3D12_RESOURCE_STATE_COPY_DEST, desc.state);
        });
    }

    client::D3D12Device device_{client::HostOptions{}};
};

}  // namespace

std::unique_ptr<Rig> make_rig() {
    const char* variable = std::getenv("GAMES_API");
    const std::string_view api = variable ? variable : "";
    if (api == "d3d11") return std::make_unique<D3D11Rig>();
    if (api == "d3d12") return std::make_unique<D3D12Rig>();
    throw std::invalid_argument("GAMES_API must be d3d11 or d3d12");
}

std::vector<std::string> take_validation_messages() {
    return {};
}

}  // namespace d4r::games
