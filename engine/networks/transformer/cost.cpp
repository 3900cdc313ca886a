// Creating a feature may not submit work, so the cost of preset M cannot be measured: it is read off a list of GPUs.
#include "engine/networks/transformer/plan.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

struct KnownGpu {
    std::string_view name;  ///< a part of the driver's name for it
    double teraflops;       ///< its maker's peak for dense f16 matrices; of the slowest card that the name matches
};

/// The first match counts.
constexpr auto known_gpus = std::to_array<KnownGpu>({
    {"NVIDIA H100", 750}, {"NVIDIA H200", 830}, {"RTX 5090", 290},   {"RTX 5080", 225},    {"RTX 5070 Ti", 175},
    {"RTX 5070", 123},    {"RTX 4090", 290},    {"RTX 4080", 195},   {"RTX 4070 Ti", 160}, {"RTX 4070", 116},
    {"RTX 3090", 142},    {"RTX 3080", 119},    {"RX 9070 XT", 195}, {"RX 9070", 137},     {"RX 9060 XT", 103},
    {"RX 7900 XTX", 123}, {"RX 7900 XT", 103},  {"RX 7900 GRE", 92}, {"RX 7800 XT", 75},
});

/// Slower than the card whose name they share.
constexpr auto lesser_marks = std::to_array<std::string_view>({"Laptop", "Mobile", "Max-Q", "MIG"});

constexpr double token_flops = 556e3;
/// Of the peak, over a whole frame.
constexpr double share_reached = 0.2;

}  // namespace

std::optional<double> estimate_preset_m(const VkPhysicalDeviceProperties& gpu, VkExtent2D output) {
    const std::string_view name = static_cast<const char*>(gpu.deviceName);
    const auto is_in_name = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    const auto* const known = std::ranges::find_if(known_gpus, is_in_name, &KnownGpu::name);
    const VkExtent2D tokens = token_grid(output);
    if (gpu.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU || known == known_gpus.end() ||
        std::ranges::any_of(lesser_marks, is_in_name) ||
        tensor_bytes(tokens, transformer_tensors.front()) > gpu.limits.maxStorageBufferRange) {
        return std::nullopt;
    }
    constexpr double flops_per_teraflop_ms = 1e9;
    return token_flops * tokens.width * tokens.height / (share_reached * known->teraflops * flops_per_teraflop_ms);
}

std::optional<double> estimate_preset_m(const BorrowedDevice& device, VkExtent2D output) {
    return estimate_preset_m(vk::query_properties(device).core, output);
}

}  // namespace d4r::engine
