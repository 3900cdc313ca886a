// One pipeline of the engine's, as the driver compiled it.
#pragma once

#include "tools/radv/isa.hpp"
#include "tools/radv/spirv.hpp"

#include <string>

namespace d4r::radv {

struct Kernel {
    std::string name;  ///< the first preset that built it, its shader, and which of that shader's pipelines it is
    ShaderFacts facts;
    std::map<uint32_t, uint32_t> constants;
    uint32_t required_lanes = 0;
    bool compiled = false;  ///< else it was left out, and the rest is empty

    uint64_t wave_size = 0;
    uint64_t vgprs = 0;
    uint64_t sgprs = 0;
    uint64_t shared_bytes = 0;
    uint64_t spills = 0;  ///< registers of both kinds
    uint64_t scratch_bytes = 0;
    uint64_t waves = 0;  ///< for each SIMD
    Isa isa;
};

}  // namespace d4r::radv
