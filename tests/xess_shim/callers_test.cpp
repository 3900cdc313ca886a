// What games and their tools do to XeSS. docs/xess.md has the list.
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <future>

#include "tests/support/patchable.hpp"
#include "tests/support/player.hpp"
#include "tools/client/xess.hpp"

namespace d4r::games {
namespace {

using Answer = xess::Result;
using xess::Quality;

/// A row with a context that is not yet initialised.
class Bare : public Row {
public:
    Bare() { REQUIRE(abi.create_context(context) == Answer::success); }
    ~Bare() { api.DestroyContext(context); }

    const Xess& abi = dynamic_cast<Xess&>(rig.abi());
    const xess::Exports& api = abi.api;
    xess::Handle context = nullptr;
};

TEST_CASE_METHOD(Bare, "Sizes are answered before Init, for any output", "[fronts][xess][vulkan][d3d11][d3d12]") {
    const bool is_legacy = GENERATE(false, true);
    REQUIRE(api.ForceLegacyScaleFactors(context, is_legacy) == Answer::success);
    std::vector<uint32_t> widths;
    for (int quality = 100; quality <= 106; ++quality) {
        const VkExtent2D output{16384, 16384};
        VkExtent2D plain{}, best{}, least{}, most{};
        REQUIRE(api.GetInputResolution(context, &output, Quality{quality}, &plain) == Answer::success);
        REQUIRE(api.GetOptimalInputResolution(context, &output, Quality{quality}, &best, &least, &most) ==
                Answer::success);
        CHECK((plain.width == best.width && least.width == best.width && most.width == output.width));
        widths.push_back(best.width);
    }
    CHECK(widths == (is_legacy ? std::vector<uint32_t>{5462, 8192, 9638, 10923, 12604, 12604, 16384}
                               : std::vector<uint32_t>{5462, 7124, 8192, 9638, 10923, 12604, 16384}));
}

TEST_CASE_METHOD(Bare, "What hosts check as they start all succeeds", "[fronts][xess][vulkan][d3d11][d3d12]") {
    xess::Version version;
    CHECK(api.GetVersion(&version) == Answer::success);
    CHECK((version.major == 2 && version.minor == 0 && version.patch == 2));
    CHECK(api.GetIntelXeFXVersion(context, &version) == Answer::success);
    CHECK(version.major == 0);
    const VkExtent2D output{64, 64};
    xess::Properties heaps;
    CHECK(api.GetProperties(context, &output, &heaps) == Answer::success);
    CHECK((heaps.descriptors > 0 && heaps.buffer_heap_bytes > 0 && heaps.texture_heap_bytes > 0));
    CHECK(api.IsOptimalDriver(context) == Answer::success);

    CHECK(api.GetPipelineBuildStatus(context) == Answer::wrong_order);
    if (const Api kind = rig.device().api(); kind != Api::d3d11) {
        CHECK((kind == Api::vulkan ? api.VKBuildPipelines(context, nullptr, 0, 0)
                                   : api.D3D12BuildPipelines(context, nullptr, 0, 0)) == Answer::success);
        CHECK(api.GetPipelineBuildStatus(context) == Answer::success);
    }
    CHECK(abi.initialise(context, {output}) == Answer::success);
    CHECK(api.GetPipelineBuildStatus(context) == Answer::wrong_order);
    CHECK(api.SelectNetworkModel(context, 1) == Answer::success);
}

TEST_CASE_METHOD(Bare, "Bad calls to XeSS get their codes, and a line each", "[fronts][xess][vulkan][d3d11][d3d12]") {
    const auto refused = [](Answer answer, Answer expected, std::string_view words) {
        CHECK(answer == expected);
        CHECK(complained_once(words));
    };
    xess::WideInit told;
    const auto ask_init = [&] {
        if (rig.device().api() == Api::d3d11) return api.D3D11GetInitParams(context, &told.init);
        return (rig.device().api() == Api::vulkan ? api.VKGetInitParams : api.D3D12GetInitParams)(context, &told);
    };
    refused(ask_init(), Answer::uninitialised, "not been initialised");
    refused(abi.initialise(context, {{64, 64}, Quality{7}}), Answer::invalid_argument, "quality");
    refused(abi.initialise(context, {{8193, 64}}), Answer::invalid_argument, "size");
    refused(api.GetJitterScale(context, nullptr, nullptr), Answer::invalid_argument, "null");
    refused(api.SetVelocityScale(context, NAN, 1), Answer::invalid_argument, "finite");
    refused(api.StartDump(context, nullptr), Answer::not_implemented, "captures");
    CHECK(api.IsOptimalDriver(&told) == Answer::invalid_context);
    REQUIRE(abi.initialise(context, {{64, 48}, Quality::balanced, 2}) == Answer::success);
    CHECK(ask_init() == Answer::success);
    CHECK((told.init.output.height == 48 && told.init.quality == Quality::balanced && told.init.flags == 2));

    Player player(rig, {.depth = {}});
    player.draw(0);
    CHECK(player.evaluate() == rig.refusal(Result::invalid_parameter));
    CHECK(complained_once("only high-resolution velocity"));
}

TEST_CASE_METHOD(Bare, "Throwaway contexts cost nothing, on any thread", "[fronts][xess][vulkan][d3d11][d3d12]") {
    const uint64_t memory = rig.memory_bytes();
    const auto churn = [&] {
        bool is_well = true;
        for (int round = 0; round < 50; ++round) {
            xess::Handle passing = nullptr;
            is_well = is_well && abi.create_context(passing) == Answer::success && rig.memory_bytes() <= memory &&
                      api.DestroyContext(passing) == Answer::success;
        }
        return is_well;
    };
    std::future<bool> other = std::async(std::launch::async, churn);
    CHECK(churn());
    CHECK(other.get());
}

TEST_CASE_METHOD(Bare, "The jitter keeps its sign, and scales apply to it and to the motion",
                 "[fronts][xess][vulkan][d3d11][d3d12]") {
    const auto flipped = [](Frame& shot, int) { shot.values.jitter[1] *= -1; };
    CHECK(quality(play(rig, {}, flipped)) < quality(plain_film(rig)) - 1);
    Player player(rig);
    REQUIRE(api.SetJitterScale(player.feature<XessFeature>().context, 1, -1) == Answer::success);
    CHECK((player.play(flipped) == plain_film(rig)));

    Player clip_space(rig, {.motion_scale = {12, -8}});
    clip_space.feature<XessFeature>().init.flags |= xess::flag::motion_in_ndc;
    REQUIRE(clip_space.create() == Result::success);
    CHECK(likeness(clip_space.play([](Frame& shot, int) { shot.values.motion_scale = {1, 1}; }), plain_film(rig)) >=
          same_picture);
}

TEST_CASE_METHOD(Bare, "A mask or an exposure counts only with its flag, and the mask has a limit",
                 "[fronts][xess][vulkan][d3d11][d3d12]") {
    Player unflagged(rig, {.mask = {formats::r32f}});
    unflagged.feature<XessFeature>().init.flags &= ~(xess::flag::mask | xess::flag::exposure_texture);
    REQUIRE(unflagged.create() == Result::success);
    CHECK((unflagged.play([](Frame& shot, int) {
        shot.exposure = shot.exposure.scaled(100);
        shot.values.fixed_exposure = 1;
    }) == plain_film(rig)));

    float limit = 0;
    CHECK(api.GetMaxResponsiveMaskValue(context, &limit) == Answer::success);
    CHECK(limit == 0.8F);
    Player limited(rig, {.mask = {formats::r32f}});
    REQUIRE(api.SetMaxResponsiveMaskValue(limited.feature<XessFeature>().context, 0.2F) == Answer::success);
    const auto weaken = [](Frame& shot, int) { shot.mask = shot.mask.scaled(0.2F / 0.9F); };
    const Film film = limited.play();
    CHECK(likeness(film, play(rig, {.mask = {formats::r32f}}, weaken)) >= same_picture);
    CHECK(likeness(film, play(rig, {.mask = {formats::r32f}})) < same_picture);
}

TEST_CASE_METHOD(Row, "A new quality keeps the feature, and the preset follows the real ratio",
                 "[fronts][xess][vulkan][d3d11][d3d12]") {
    const Film& expected = plain_film(rig);
    Player player(rig, {.by_hand = true});
    auto& feature = player.feature<XessFeature>();
    feature.init.quality = Quality::native;
    REQUIRE(player.create() == Result::success);
    CHECK(feature.preset() == ngx::Preset::f);
    CHECK((player.play() == expected));

    const uint64_t memory = rig.memory_bytes();
    feature.init.quality = Quality::ultra_performance;
    REQUIRE(player.create() == Result::success);
    CHECK(rig.memory_bytes() == memory);
    CHECK((player.play() == expected));
}

TEST_CASE_METHOD(Row, "Every export is there, and can be patched", "[fronts][xess][vulkan][d3d11][d3d12]") {
#define D4R_NAME(name, ...) "xess" #name,
    std::vector names{D4R_XESS_COMMON(D4R_NAME)};
    if (rig.device().api() == Api::d3d11) {
        names.insert(names.end(), {D4R_XESS_D3D11(D4R_NAME)});
    } else {
        names.insert(names.end(), {D4R_XESS_VULKAN(D4R_NAME) D4R_XESS_UNLISTED(D4R_NAME)});
        for (const char* unlisted : {D4R_XESS_UNLISTED(D4R_NAME)}) {
            CHECK(reinterpret_cast<Answer (*)()>(rig.library().symbol(unlisted))() == Answer::unsupported);
        }
    }
    if (rig.device().api() == Api::d3d12) names.insert(names.end(), {D4R_XESS_D3D12(D4R_NAME)});
    check_patchable(rig.library(), names);
}

// Validation reports a structure that is in the chain twice, and any feature that is used and not enabled.
TEST_CASE_METHOD(Bare, "The two device queries give matrices without the layer, and one alone gives nothing",
                 "[fronts][xess][vulkan]") {
    const auto [has_chain, asks_extensions] = GENERATE(table<bool, bool>({{true, true}, {false, true}, {true, false}}));
    CAPTURE(has_chain, asks_extensions);
    const auto amend = [&](VkInstance instance, VkPhysicalDevice gpu, void*& chain,
                           std::vector<const char*>& extensions) {
        if (!has_chain) chain = nullptr;
        void* head = chain;
        REQUIRE(api.VKGetRequiredDeviceFeatures(instance, gpu, &head) == Answer::success);
        if (has_chain) CHECK(head == chain);
        chain = head;
        uint32_t count = 0;
        const char* const* names = nullptr;
        if (!asks_extensions) return extensions.push_back(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
        REQUIRE(api.VKGetRequiredDeviceExtensions(instance, gpu, &count, &names) == Answer::success);
        extensions.insert(extensions.end(), names, names + count);
    };
    uint32_t count = 1;
    uint32_t version = 0;
    REQUIRE(api.VKGetRequiredInstanceExtensions(&count, nullptr, &version) == Answer::success);
    CHECK((count == 0 && version == VK_API_VERSION_1_3));
    const Rig other({.features = 0, .amend = amend}, Rig::Start::initialised, Front::xess);
    Player player(other);
    CHECK(player.feature<Feature>().backend() == (asks_extensions ? ngx::Backend::coopmat : ngx::Backend::fp32));
    CHECK(likeness(player.show(0), plain_film(rig)[0]) >= same_picture);
}

}  // namespace
}  // namespace d4r::games
