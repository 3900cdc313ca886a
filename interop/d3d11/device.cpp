// Frames run on DXVK's Vulkan queue, between two of DXVK's own submissions.
#include "interop/d3d11/device.hpp"

#include "interop/d3d11/textures.hpp"
#include "interop/vulkan/gpu.hpp"

namespace d4r::interop::d3d11 {
namespace {

using d3d::ComPtr;

ComPtr<dxvk::InteropDevice> interop_of(ID3D11Device& device) {
    if (auto interop = d3d::query<dxvk::InteropDevice>(device, dxvk::InteropDevice::id)) return interop;
    throw Error(Fault::unsupported_device,
                "this Direct3D 11 device is not DXVK's, and d4r needs DXVK's Vulkan interop");
}

engine::BorrowedDevice vulkan_device_of(dxvk::InteropDevice& interop) {
    engine::BorrowedDevice handles;
    interop.GetVulkanHandles(&handles.instance, &handles.physical_device, &handles.device);
    return vulkan::connect(handles);
}

class D3D11Device final : public Device {
public:
    explicit D3D11Device(ID3D11Device& device)
        : dxvk_(interop_of(device)), context_(vulkan_device_of(*dxvk_.Get())), submissions_(context_, *dxvk_.Get()) {}

    [[nodiscard]] const engine::BorrowedDevice& vulkan() const override { return context_.borrowed(); }

    std::unique_ptr<Loan> borrow(void* commands, const Frame& frame, VkExtent2D output) override {
        if (static_cast<ID3D11DeviceContext*>(commands)->GetType() != D3D11_DEVICE_CONTEXT_IMMEDIATE) {
            throw Error(Fault::invalid_argument,
                        "the context is deferred, and DXVK can fit our work only into the immediate one");
        }
        auto loan = std::make_unique<BorrowedTextures>(context_, *dxvk_.Get(), submissions_);
        loan->take(frame, output);
        return loan;
    }

    void collect(engine::Device& engine) noexcept override { submissions_.collect(engine); }
    void feature_released() noexcept override { submissions_.drop_stand_ins(); }
    void wait_for_all() noexcept override { submissions_.wait_for_all(); }

private:
    ComPtr<dxvk::InteropDevice> dxvk_;  ///< keeps the Vulkan device alive
    engine::vk::Context context_;
    Submissions submissions_;
};

}  // namespace

std::unique_ptr<Device> make_device(ID3D11Device& device) {
    return std::make_unique<D3D11Device>(device);
}

const void* identity(ID3D11Device& device) {
    const auto interop = d3d::query<dxvk::InteropDevice>(device, dxvk::InteropDevice::id);
    return interop ? static_cast<const void*>(interop.Get()) : &device;
}

const void* identity(ID3D11DeviceContext& commands) {
    ComPtr<ID3D11Device> device;
    commands.GetDevice(&device);
    return identity(*device.Get());
}

}  // namespace d4r::interop::d3d11
