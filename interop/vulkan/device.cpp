#include "interop/vulkan/device.hpp"

#include "common/layer_proof.hpp"
#include "interop/vulkan/gpu.hpp"
#include "interop/vulkan/loan.hpp"

namespace d4r::interop::vulkan {
namespace {

class VulkanDevice final : public Device {
public:
    VulkanDevice(const engine::BorrowedDevice& given, uint32_t claimed_features)
        : Device(claimed_features), borrowed_(connect(given)) {}

    [[nodiscard]] const engine::BorrowedDevice& vulkan() const override { return borrowed_; }

    [[nodiscard]] std::optional<bool> is_same(const Device& earlier) const override {
        const auto& other = static_cast<const VulkanDevice&>(earlier);
        if ((borrowed_.instance && other.borrowed_.instance && borrowed_.instance != other.borrowed_.instance) ||
            borrowed_.physical_device != other.borrowed_.physical_device || serial_ != other.serial_) {
            return false;
        }
        return serial_ ? std::optional(true) : std::nullopt;
    }

    std::unique_ptr<Loan> borrow(void* commands, const Frame& frame, VkExtent2D /*output*/) override {
        if (!context_) context_.emplace(borrowed_);
        return std::make_unique<VulkanLoan>(*context_, static_cast<VkCommandBuffer>(commands), frame);
    }

private:
    engine::BorrowedDevice borrowed_;
    std::optional<uint32_t> serial_ =
        layer_proof::ask_layer(borrowed_.get_device_proc_addr, borrowed_.device, layer_proof::Question::serial);
    std::optional<engine::vk::Context> context_;
};

}  // namespace

std::unique_ptr<Device> make_device(const engine::BorrowedDevice& given, uint32_t claimed_features) {
    return std::make_unique<VulkanDevice>(given, claimed_features);
}

}  // namespace d4r::interop::vulkan
