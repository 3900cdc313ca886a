// A game that goes through every slot of one of the library's parameter objects.
#include "clients.hpp"
#include "parameter.hpp"

namespace {

template <typename Read, typename Written>
bool reads_as(Parameter& parameters, Written written, Read expected) {
    parameters.Set("Key", written);
    Read read[2] = {};  // the second shows a write that is too wide
    return parameters.Get("Key", read) == success && read[0] == expected && read[1] == Read{};
}

}  // namespace

const char* game_uses_parameters(void* parameters) {
    Parameter& p = *static_cast<Parameter*>(parameters);
    // Each value would change if it went through the slot of another type.
    EXPECT(reads_as(p, -5, -5.0));
    EXPECT(reads_as(p, 4'000'000'000U, 4e9));
    EXPECT(reads_as(p, 1ULL << 40, 1099511627776.0));
    EXPECT(reads_as(p, 0.25F, 0.25));
    EXPECT(reads_as(p, 0.1, 0.1));
    EXPECT(reads_as(p, -7.0, -7));
    EXPECT(reads_as(p, 3e9, 3'000'000'000U));
    EXPECT(reads_as(p, 1099511627776.0, 1ULL << 40));
    EXPECT(reads_as(p, -0.5, -0.5F));

    auto* const d3d11 = static_cast<ID3D11Resource*>(parameters);
    auto* const d3d12 = static_cast<ID3D12Resource*>(parameters);
    EXPECT(reads_as(p, d3d11, parameters));
    EXPECT(reads_as(p, d3d12, d3d11));
    EXPECT(reads_as(p, parameters, d3d12));

    p.Reset();
    int untouched = 9;
    EXPECT(p.Get("Key", &untouched) != success && untouched == 9);
    return nullptr;
}
