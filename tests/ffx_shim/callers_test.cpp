// What games and their tools do to the FidelityFX API. docs/ffx.md has the list.
#include <catch2/generators/catch_generators.hpp>

#include "tests/support/patchable.hpp"
#include "tests/support/player.hpp"
#include "tools/client/ffx.hpp"
#include "tools/client/files.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::games {
namespace {

using Answer = ffx::Result;

Ffx& abi_of(const Rig& rig) {
    return dynamic_cast<Ffx&>(rig.abi());
}

/// No memory is mapped there.
template <typename T>
T* junk() {
    return reinterpret_cast<T*>(uintptr_t{0x18});  // NOLINT(performance-no-int-to-ptr)
}

/// Plays the clip, and lets the test change each descriptor.
Film play_with(const Rig& rig, const Habits& habits, const std::function<void(FfxFeature&)>& change) {
    Player player(rig, habits);
    Film film;
    for (int frame = 0; frame < clip_length; ++frame) {
        player.draw(frame);
        change(player.feature<FfxFeature>());
        REQUIRE(player.record() == Result::success);
        film.push_back(player.picture());
    }
    return film;
}

TEST_CASE_METHOD(Row, "A dispatch's link is never followed", "[fronts][ffx][vulkan][d3d12]") {
    CHECK((play_with(rig, {}, [](FfxFeature& feature) { feature.upscale.header.next = junk<ffx::Header>(); }) ==
           plain_film(rig)));
}

TEST_CASE_METHOD(Row, "Unreal's links may go, its sizes may be 0, and its keys are taken",
                 "[fronts][ffx][vulkan][d3d12]") {
    const Film& expected = plain_film(rig);
    Player player(rig, {.by_hand = true});
    auto& feature = player.feature<FfxFeature>();
    feature.creation.max_render = feature.creation.max_output;
    {
        const auto version = std::make_unique<ffx::VersionOverride>();
        ffx::Header unknown{0x1000B, &version->header};
        feature.creation.header.next = &unknown;
        REQUIRE(player.create() == Result::success);
        unknown.next = junk<ffx::Header>();
    }
    for (int frame = 0; frame < clip_length; ++frame) {
        float velocity = 1;
        ffx::KeyValue setting{.pointer = &velocity};
        REQUIRE(abi_of(rig).api.configure(&feature.context, &setting.header) == Answer::ok);
        player.draw(frame);
        feature.upscale.render = feature.upscale.output_size = {};
        REQUIRE(player.record() == Result::success);
        CHECK((player.picture() == expected[frame]));
    }
    player.release();
}

TEST_CASE_METHOD(Row, "Contexts of one frame build nothing, and their small masks are left out",
                 "[fronts][ffx][vulkan][d3d12]") {
    const Film& expected = plain_film(rig);
    const std::optional<Costs> before = costs();
    for (int round = 0; round < 8; ++round) {
        CHECK((Player(rig, {.mask = {.format = formats::r8, .size = {12, 8}}}).show(0) == expected[0]));
        CHECK(complained_once("going on without it"));
    }
    if (const std::optional<Costs> after = costs()) {
        CHECK(after->pipelines == before->pipelines);
        CHECK(after->waits == 0);
    }
}

TEST_CASE_METHOD(Row, "A null context may be destroyed, and a foreign or stale one is refused unread",
                 "[fronts][ffx][vulkan][d3d12]") {
    const ffx::Exports& api = abi_of(rig).api;
    void* context = nullptr;
    CHECK(api.destroy(&context, nullptr) == Answer::ok);
    CHECK(take_complaints().empty());

    Player player(rig);
    context = GENERATE(false, true) ? player.feature<FfxFeature>().context : junk<void>();
    player.release();
    ffx::AskProvider question;
    ffx::Upscale frame;
    CHECK(api.destroy(&context, nullptr) == Answer::null_parameter);
    CHECK(api.query(&context, &question.header) == Answer::null_parameter);
    CHECK(api.dispatch(&context, &frame.header) == Answer::null_parameter);
    CHECK(take_complaints().size() == 3);
}

TEST_CASE_METHOD(Row, "Bad calls get their codes, and a line each", "[fronts][ffx][vulkan][d3d12]") {
    const ffx::Exports& api = abi_of(rig).api;
    Player player(rig);
    void** const live = &player.feature<FfxFeature>().context;
    const auto refused = [](Answer answer, Answer expected, std::string_view words) {
        CHECK(answer == expected);
        CHECK(complained_once(words));
    };
    void* made = junk<void>();
    ffx::Create create{.max_output = {64, 64}};
    refused(api.create(&made, &create.header, nullptr), Answer::error, "no link");
    CHECK(made == nullptr);
    ffx::VulkanLink link = abi_of(rig).device_link();
    create.header.next = &link.header;
    create.max_output = GENERATE(VkExtent2D{}, VkExtent2D{8193, 64});
    refused(api.create(&made, &create.header, nullptr), Answer::runtime_error, "size");
    refused(api.create(nullptr, &create.header, nullptr), Answer::null_parameter, "null");
    ffx::Header generation{ffx::type::create_frame_generation};
    refused(api.create(&made, &generation, nullptr), Answer::no_provider, "only upscales");
    ffx::Header unknown{0x100FF};
    refused(api.dispatch(live, &unknown), Answer::unknown_descriptor, "0x100ff");
    refused(api.dispatch(live, nullptr), Answer::null_parameter, "null");
    ffx::AskJitter jitter;
    refused(api.query(nullptr, &jitter.header), Answer::runtime_error, "phases");
    player.draw(0);
    player.feature<FfxFeature>().upscale.colour.state = 3;
    CHECK(player.evaluate() == rig.refusal(Result::invalid_parameter));
    CHECK(complained_once("state 3"));
}

TEST_CASE_METHOD(Row, "Queries need no context", "[fronts][ffx][vulkan][d3d12]") {
    const auto ask = [&](auto question) {
        REQUIRE(abi_of(rig).api.query(nullptr, &question.header) == Answer::ok);
        return question;
    };
    uint64_t count = 4;
    const char* version = nullptr;
    ask(ffx::AskVersions{.count = &count, .names = &version});
    CHECK(count == 1);
    CHECK(std::string_view(version) == "3.1.5 d4r");
    ask(ffx::AskVersions{.create_type = ffx::type::create_frame_generation, .count = &count});
    CHECK(count == 0);
    Size render;
    ask(ffx::AskRenderSize{.output = {3840, 2160}, .mode = 2, .width = &render.width, .height = &render.height});
    CHECK(render == Size{2258, 1270});
    int32_t phases = 0;
    ask(ffx::AskPhases{.render_width = 2258, .output_width = 3840, .phases = &phases});
    CHECK(phases == 23);
    Jitter jitter{};
    ask(ffx::AskJitter{.index = 24, .phases = phases, .x = jitter.data(), .y = &jitter[1]});
    CHECK(jitter == halton_jitter(1));
    CHECK(ask(ffx::AskInputs{}).required == 7);

    const Variable setting("D4R_RATIO_PERFORMANCE", "1.25");
    float ratio = 0;
    ask(ffx::AskRatio{.mode = 3, .ratio = &ratio});
    CHECK(ratio == 1.25F);
}

TEST_CASE_METHOD(Row, "A reactive mask is made from the opaque and the final colour", "[fronts][ffx][vulkan][d3d12]") {
    namespace mask = ffx::mask_flag;
    const auto [flags, expected] = GENERATE(table<uint32_t, float>({{0, 0.25F},
                                                                    {mask::largest_channel, 0.2F},
                                                                    {mask::threshold, 0.9F},
                                                                    {mask::threshold | mask::largest_channel, 0}}));
    constexpr Size size{24, 16};
    Canvas opaque(rig.device(), {size, formats::rgba32f});
    Canvas colour(rig.device(), {size, formats::rgba32f});
    Canvas result(rig.device(), {{30, 20}, formats::r32f, output_usage});
    opaque.write(Image(size, 3, 0.5F));
    colour.write(paint(size, 3, [](uint32_t, uint32_t) { return Texel{0.8F, 0.1F, 0.5F}; }));
    Player player(rig);
    rig.device().run([&](void* commands) {
        ffx::MakeMask order{.commands = commands,
                            .opaque = Ffx::describe(opaque.texture()),
                            .colour = Ffx::describe(colour.texture()),
                            .mask = Ffx::describe(result.texture()),
                            .render = {size.width, size.height},
                            .scale = 0.5F,
                            .cutoff = 0.22F,
                            .binary_value = 0.9F,
                            .flags = flags};
        REQUIRE(abi_of(rig).api.dispatch(&player.feature<FfxFeature>().context, &order.header) == Answer::ok);
    });
    const Image made = result.read({}, size);
    CHECK(std::ranges::all_of(made.values(), [&](float value) { return std::abs(value - expected) < 1e-4F; }));
}

TEST_CASE_METHOD(Row, "Only core functions are asked of the host's loader", "[fronts][ffx][vulkan]") {
    static std::vector<std::string> missing;
    const Rig other({.features = 0}, Rig::Start::bare, Front::ffx);
    other.abi().start({.device = [](VkDevice device, const char* function) {
        const PFN_vkVoidFunction found = vkGetDeviceProcAddr(device, function);
        if (!found) missing.emplace_back(function);
        return found;
    }});
    CHECK((Player(other).show(0) == plain_film(rig)[0]));
    CHECK(missing.empty());
}

TEST_CASE_METHOD(Row, "Each export can be patched", "[fronts][ffx][vulkan][d3d12]") {
    check_patchable(rig.library(),
                    std::array{"ffxCreateContext", "ffxDestroyContext", "ffxConfigure", "ffxQuery", "ffxDispatch"});
}

#ifndef _WIN32
TEST_CASE_METHOD(Row, "The layer tells of a stencil that the description leaves out", "[fronts][ffx][vulkan]") {
    const Film& expected = plain_film(rig);
    const Variable layer("D4R_LAYER", "1");
    const Variable backend("D4R_BACKEND", "fp32");
    const Rig other({.features = 0}, Rig::Start::initialised, Front::ffx);
    const Habits habits{
        .depth = {.format = formats::d32s8, .usage = {.state = Usage::State::render_target, .is_target = true}}};
    CHECK((play_with(other, habits, [](FfxFeature& feature) { feature.upscale.depth.usage &= ~ffx::usage::stencil; }) ==
           expected));
}

TEST_CASE_METHOD(Row, "The layer gives matrices to a game that has no instance to show", "[fronts][ffx][vulkan]") {
    const Variable layer("D4R_LAYER", "1");
    const Rig other({.features = 0}, Rig::Start::initialised, Front::ffx);
    Player player(other);
    CHECK(player.feature<Feature>().backend() == ngx::Backend::coopmat);
    CHECK(likeness(player.play(), plain_film(rig)) >= same_picture);
}
#endif

}  // namespace
}  // namespace d4r::games
