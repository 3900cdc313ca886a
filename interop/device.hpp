// Turns a host's device, command list and resources into Vulkan's. Each graphics API has one kind of Device and Loan.
#pragma once

#include <string>
#include <vector>

#include "interop/frame.hpp"

namespace d4r::interop {

using engine::Error;
using engine::Fault;

enum class Api : uint8_t { vulkan, d3d11, d3d12 };

/// One frame's commands and images, in Vulkan's terms. The host has them back, as they came, when this is destroyed.
class Loan {
public:
    Loan() = default;
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    virtual ~Loan() = default;

    /// After the frame has been recorded.
    virtual void complete() {}

    VkCommandBuffer commands = VK_NULL_HANDLE;
    engine::Frame frame;
    std::vector<std::string> warnings;  ///< such as of optional images that the frame goes without

protected:
    /// Fills `frame` through image(), the output last.
    void read(const Frame& given);
    /// Null for an optional image that the frame goes without.
    [[nodiscard]] engine::ImageRegion* region_of(Role role);

private:
    /// Throws for a resource that cannot serve in its role. The caller fills in the origin.
    [[nodiscard]] virtual engine::ImageRegion image(const Resource& resource, Role role) = 0;
    [[nodiscard]] engine::ImageRegion required(const Frame& given, Role role);
    [[nodiscard]] std::optional<engine::ImageRegion> optional(const Frame& given, Role role, VkExtent2D size);
};

/// Its constructor throws for a device that it cannot use. Calls take turns.
class Device {
public:
    /// The layer overrules a claim.
    explicit Device(uint32_t claimed_features = 0) : claimed_features_(claimed_features) {}
    virtual ~Device() = default;

    /// The Vulkan device behind the host's.
    [[nodiscard]] virtual const engine::BorrowedDevice& vulkan() const = 0;
    /// The feature_bit values that the layer, or a translation layer, reports as enabled.
    [[nodiscard]] virtual uint32_t enabled_features() const;
    /// Whether an earlier one of this API and handle is of the same device, if that can be known. A Direct3D device
    /// lives while we hold it, but a Vulkan device may have been destroyed, and this one have got its address.
    [[nodiscard]] virtual std::optional<bool> is_same(const Device& /*earlier*/) const { return true; }

    /// `commands` is the host's command buffer, command list or context, and is not null.
    [[nodiscard]] virtual std::unique_ptr<Loan> borrow(void* commands, const Frame& frame, VkExtent2D output) = 0;

    // These are for a Device that submits frames itself.
    /// Tells the engine which have finished.
    virtual void collect(engine::Device& /*engine*/) noexcept {}
    virtual void feature_released() noexcept {}
    virtual void wait_for_all() noexcept {}

private:
    uint32_t claimed_features_;
};

}  // namespace d4r::interop
