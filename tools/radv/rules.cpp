#include "tools/radv/rules.hpp"

#include <fmt/format.h>

namespace d4r::radv {
namespace {

constexpr uint64_t least_waves = 4;
constexpr double least_convolution_share = 0.7;

bool is_fp16_convolution(const Kernel& kernel) {
    return kernel.name.find(".unet_") != std::string::npos && kernel.name.find("_halves.") != std::string::npos;
}

void check(const Kernel& kernel, std::string_view when, std::vector<std::string>& broken) {
    const auto fail = [&](const std::string& what) { broken.push_back(kernel.name + " " + what + std::string(when)); };
    const Counts& executed = kernel.isa.executed;
    if (kernel.waves < least_waves) {
        fail(fmt::format("fits {} waves on a SIMD, not {}", kernel.waves, least_waves));
    }
    if (kernel.facts.has_matrix_products) {
        if (executed.matrix == 0) fail("has lost its WMMAs");
    } else if (kernel.facts.has_pair_fmas && executed.packed_fmas <= executed.half_fmas) {
        fail(fmt::format("has lost its packed FMAs: {} are packed and {} are not", executed.packed_fmas,
                         executed.half_fmas));
    } else if (is_fp16_convolution(kernel) && kernel.isa.share() < least_convolution_share) {
        fail(fmt::format("has an inner loop of {:.0f}% packed FMAs, not {:.0f}%", 100 * kernel.isa.share(),
                         100 * least_convolution_share));
    }
}

}  // namespace

std::vector<std::string> spills(const Kernel& plain, const Kernel& robust) {
    std::vector<std::string> broken;
    for (const auto& [kernel, when] : {std::pair(&plain, ""), {&robust, ", with robustness"}}) {
        if (kernel->spills == 0 && kernel->scratch_bytes == 0) continue;
        broken.push_back(fmt::format("{} spills {} registers and uses {} bytes of scratch{}", kernel->name,
                                     kernel->spills, kernel->scratch_bytes, when));
    }
    return broken;
}

std::vector<std::string> broken_rules(const Kernel& plain, const Kernel& robust) {
    std::vector<std::string> broken = spills(plain, robust);
    check(plain, "", broken);
    check(robust, ", with robustness", broken);
    const Counts& before = plain.isa.executed;
    const Counts& after = robust.isa.executed;
    if (after.scalar_loads < before.scalar_loads && after.buffer > before.buffer) {
        broken.push_back(plain.name + " loses scalar loads to robustness");
    }
    return broken;
}

}  // namespace d4r::radv
