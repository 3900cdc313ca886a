// A game's own shader around our calls. The double runs no shaders, so this needs the real vkd3d-proton.
#include <d3dcompiler.h>

#include <bit>
#include <catch2/catch_test_macros.hpp>

#include "tests/interop/d3d12/rig.hpp"

namespace d4r::games {
namespace {

/// Adds a root constant to a one-texel texture, which it reaches through a descriptor table.
class Adder {
public:
    explicit Adder(D3D12Device& device) : target_(device.create_texture({{1, 1}, formats::r32f, output_usage})) {
        target_->upload(Texels(sizeof(float)));
        create_signature(*device.handle());
        create_pipeline(*device.handle());
        const D3D12_DESCRIPTOR_HEAP_DESC heap{D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1,
                                              D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
        check_hresult(device.handle()->CreateDescriptorHeap(&heap, IID_PPV_ARGS(heap_.GetAddressOf())), "make a heap");
        device.handle()->CreateUnorderedAccessView(target(), nullptr, nullptr,
                                                   heap_->GetCPUDescriptorHandleForHeapStart());
    }

    void bind(ID3D12GraphicsCommandList& list, float value) {
        list.SetDescriptorHeaps(1, heap_.GetAddressOf());
        list.SetComputeRootSignature(signature_.Get());
        list.SetPipelineState(pipeline_.Get());
        list.SetComputeRootDescriptorTable(0, heap_->GetGPUDescriptorHandleForHeapStart());
        list.SetComputeRoot32BitConstant(1, std::bit_cast<UINT>(value), 0);
    }

    void dispatch(ID3D12GraphicsCommandList& list) {
        list.Dispatch(1, 1, 1);
        D3D12_RESOURCE_BARRIER barrier{.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV};
        barrier.UAV.pResource = target();
        list.ResourceBarrier(1, &barrier);
    }

    [[nodiscard]] float total() { return unpack(target_->download(), {1, 1}, formats::r32f).at(0, 0, 0); }

private:
    [[nodiscard]] ID3D12Resource* target() { return static_cast<ID3D12Resource*>(target_->native()); }

    void create_signature(ID3D12Device& device) {
        const D3D12_DESCRIPTOR_RANGE range{D3D12_DESCRIPTOR_RANGE_TYPE_UAV, 1};
        D3D12_ROOT_PARAMETER parameters[2]{{.ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE},
                                           {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS}};
        parameters[0].DescriptorTable = {1, &range};
        parameters[1].Constants = {.Num32BitValues = 1};
        const D3D12_ROOT_SIGNATURE_DESC desc{2, parameters};
        void* const entry =
            reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"d3d12.dll"), "D3D12SerializeRootSignature"));
        const auto serialise = reinterpret_cast<decltype(&D3D12SerializeRootSignature)>(entry);
        ComPtr<ID3DBlob> blob;
        check_hresult(serialise(&desc, D3D_ROOT_SIGNATURE_VERSION_1, &blob, nullptr), "serialise a root signature");
        check_hresult(device.CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(),
                                                 IID_PPV_ARGS(signature_.GetAddressOf())),
                      "create a root signature");
    }

    void create_pipeline(ID3D12Device& device) {
        constexpr std::string_view source = R"(
            RWTexture2D<float> total : register(u0);
            cbuffer Constants : register(b0) { float value; };
            [numthreads(1, 1, 1)] void main() { total[uint2(0, 0)] = total[uint2(0, 0)] + value; })";
        ComPtr<ID3DBlob> code;
        check_hresult(
            D3DCompile(source.data(), source.size(), nullptr, nullptr, nullptr, "main", "cs_5_0", 0, 0, &code, nullptr),
            "compile a shader");
        const D3D12_COMPUTE_PIPELINE_STATE_DESC desc{signature_.Get(),
                                                     {code->GetBufferPointer(), code->GetBufferSize()}};
        check_hresult(device.CreateComputePipelineState(&desc, IID_PPV_ARGS(pipeline_.GetAddressOf())),
                      "create a pipeline");
    }

    std::unique_ptr<Texture> target_;
    ComPtr<ID3D12RootSignature> signature_;
    ComPtr<ID3D12PipelineState> pipeline_;
    ComPtr<ID3D12DescriptorHeap> heap_;
};

TEST_CASE_METHOD(D3D12Rig, "The game's next dispatch works without rebinding, after create and after evaluate",
                 "[row15][d3d12][shaders]") {
    Adder adder(device);
    Player player(rig);
    constexpr float step = 3;
    for (int frame = 0; frame < clip_length; ++frame) {
        player.draw(frame);
        device.run([&](void* commands) {
            auto& list = *static_cast<ID3D12GraphicsCommandList*>(commands);
            adder.bind(list, step);
            adder.dispatch(list);

            ngx::Handle* second = nullptr;
            REQUIRE(exports.CreateFeature(&list, ngx::Feature::super_sampling, &player.parameters(), &second) ==
                    Result::success);
            adder.dispatch(list);

            REQUIRE(player.record(commands) == Result::success);
            adder.dispatch(list);
            REQUIRE(exports.ReleaseFeature(second) == Result::success);
        });
    }
    constexpr size_t dispatches_per_frame = 3;
    CHECK(adder.total() == step * dispatches_per_frame * clip_length);
    CHECK(player.picture() == plain_film(rig).back());
}

}  // namespace
}  // namespace d4r::games
