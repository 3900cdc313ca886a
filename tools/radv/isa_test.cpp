#include "tools/radv/rules.hpp"

#include <catch2/catch_test_macros.hpp>

#include <utility>

namespace d4r::radv {
namespace {

// 4 passes of a loop that holds 12 passes of another, each turned as RADV turns them.
constexpr std::string_view nested_loops = R"(BB0:
	s_mov_b32 s1, 0                 ; be810380
	s_branch BB1
BB4:
	buffer_load_dwordx4 v[0:3], v4, s[0:3], 0 offen
BB1:
	s_cmp_lg_i32 s1, 0
	s_cbranch_scc0 BB2
	s_barrier
BB2:
	ds_read_b64 v[94:95], v93
	s_buffer_load_dwordx8 s[24:31], s[12:15], s18
	s_waitcnt lgkmcnt(0)
	v_pk_fma_f16 v47, v94, s26, v47 op_sel_hi:[0,1,1]
	v_pk_fmac_f16 v48, s27, v94
	v_pk_fmac_f16 v49, s28, v94
	s_add_u32 s11, s11, 8
	s_cmp_ge_u32 s11, 0x60
	s_cbranch_scc0 BB2
BB3:
	s_add_u32 s1, s1, 1
	s_cmp_ge_u32 s1, 4
	s_cbranch_scc0 BB4
BB5:
	v_rcp_f32_e32 v0, v0
	s_endpgm
)";

Kernel convolution(std::string_view assembly) {
    return {.name = "E.unet_encoder_halves.0", .facts = {.has_pair_fmas = true}, .waves = 4, .isa = read_isa(assembly)};
}

TEST_CASE("Instructions are counted as often as their loops run") {
    const Isa isa = read_isa(nested_loops);
    CHECK(isa.written.vector() == 6);
    CHECK(isa.executed.packed_fmas == 4 * 12 * 3);
    CHECK(isa.executed.scalar_loads == 4 * 12);
    CHECK(isa.executed.buffer == 4);
    CHECK(isa.executed.quarter_rate == 1);
    CHECK(isa.inner_loops.size() == 1);
    CHECK(isa.share() == 0.75);
}

TEST_CASE("Each rule fails a kernel that breaks it, with robustness or without") {
    const Kernel good = convolution(nested_loops);
    CHECK(broken_rules(good, good).empty());
    const auto check_fails = [&](const Kernel& bad, std::string_view reason) {
        for (const auto& broken : {broken_rules(good, bad), broken_rules(bad, good)}) {
            REQUIRE(broken.size() == 1);
            CHECK(broken.front().find(reason) != std::string::npos);
        }
    };
    const auto changed = [&](auto change) {
        Kernel kernel = good;
        change(kernel);
        return kernel;
    };
    check_fails(changed([](Kernel& kernel) { kernel.spills = 1; }), "spills");
    check_fails(changed([](Kernel& kernel) { kernel.scratch_bytes = 256; }), "scratch");
    check_fails(changed([](Kernel& kernel) { kernel.waves = 3; }), "3 waves");
    check_fails(changed([](Kernel& kernel) { kernel.facts.has_matrix_products = true; }), "WMMA");
    check_fails(convolution("v_fma_f16 v0, v1, v2, v0"), "lost its packed");
    check_fails(convolution("v_pk_fma_f16 v0, v1, v2, v0\nv_mov_b32 v1, v3"), "50%");

    Kernel vector_loads = good;
    vector_loads.isa.executed.buffer += std::exchange(vector_loads.isa.executed.scalar_loads, 0);
    CHECK(broken_rules(good, vector_loads) == std::vector{good.name + " loses scalar loads to robustness"});
}

}  // namespace
}  // namespace d4r::radv
