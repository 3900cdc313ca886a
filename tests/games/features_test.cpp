// Features that live side by side, die early or come back, and those that d4r does not have.
#include "tests/support/player.hpp"

namespace d4r::games {
namespace {

const Habits larger{.scene = {.output = {64, 40}, .speed = -1}, .render = {37, 23}};

/// A released feature's memory goes with later frames: at once if they come in its command buffers, else after 1,024.
bool memory_falls_below(uint64_t bytes, const Rig& rig, Player& witness) {
    for (int frame = 0; frame < 1100 && rig.memory_bytes() >= bytes; ++frame) std::ignore = witness.show(0);
    return rig.memory_bytes() < bytes;
}

TEST_CASE_METHOD(Row, "Features that take turns each give what they give alone",
                 "[row6][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    const Habits twin{.scene = {.speed = -1}};
    const std::array alone{plain_film(rig), play(rig, twin), play(rig, larger)};
    std::array<Player, 3> players{Player(rig), Player(rig, twin), Player(rig, larger)};
    const uint64_t memory = rig.memory_bytes();
    const std::optional<Costs> before = costs();
    for (int frame = 0; frame < clip_length; ++frame) {
        for (Player& player : players) player.draw(frame);
        for (Player& player : players) REQUIRE(player.record() == Result::success);
        for (size_t index = 0; index < players.size(); ++index) {
            CAPTURE(frame, index);
            CHECK((players[index].picture() == alone[index][frame]));
        }
    }
    CHECK(rig.memory_bytes() <= memory);
    CHECK(costs() == before);
}

TEST_CASE_METHOD(Row, "A feature may be replaced before its frame is submitted",
                 "[row13][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    const Film successor_alone = play(rig, larger);
    std::ignore = plain_film(rig);
    Player witness(rig);
    std::ignore = witness.advance(2);
    const uint64_t memory = rig.memory_bytes();
    {
        Player player(rig);
        Player successor(rig, larger);
        constexpr int last = clip_length - 1;
        for (int frame = 0; frame < last; ++frame) std::ignore = player.show(frame);
        successor.draw(0);
        player.draw(last);
        REQUIRE(player.record() == Result::success);
        const std::optional<Costs> before = costs();
        player.release();
        CHECK(costs() == before);

        // Creating and releasing is when the library frees memory, and when it could take it too soon.
        const std::unique_ptr<Feature> passing = rig.abi().prepare(Habits{}.feature());
        rig.device().record([&](void* commands) { passing->create(commands); });
        passing->release();
        CHECK((player.picture() == plain_film(rig).back()));

        const uint64_t with_both = rig.memory_bytes();
        CHECK((successor.play() == successor_alone));
        // On Direct3D 11 the frame was submitted at once, and may have been over by the release.
        if (rig.device().api() != Api::d3d11) CHECK(memory_falls_below(with_both, rig, successor));
    }
    CHECK(memory_falls_below(memory + 1, rig, witness));
}

TEST_CASE_METHOD(Row, "Creating again builds nothing and leaks nothing",
                 "[row14][vulkan][d3d11][d3d12][ffx][xess][d4r]") {
    std::ignore = plain_film(rig);
    Player witness(rig);
    std::ignore = witness.advance(2);
    const uint64_t memory = rig.memory_bytes();
    const std::optional<Costs> before = costs();
    for (uint32_t round = 0; round < 24; ++round) {
        CAPTURE(round);
        const Size render{24 + 3 * (round % 8), 16 + round % 8};
        const uint64_t without = rig.memory_bytes();
        Player player(rig, {.scene = {.output = {2 * render.width, 2 * render.height}}, .render = render});
        CHECK(rig.memory_bytes() > without);
        const Image picture = player.show(0);
        if (round % 8 == 0) CHECK((picture == plain_film(rig).front()));
        player.release();
        if (round % 8 == 7) CHECK(memory_falls_below(memory + 1, rig, witness));
    }
    if (const std::optional<Costs> after = costs()) {
        CHECK(after->allocations > before->allocations);
        CHECK(before->pipelines > 0);
        CHECK(after->pipelines == before->pipelines);
        CHECK(after->waits == 0);
    }
}

TEST_CASE_METHOD(Row, "Other features are refused, and super resolution goes on", "[row17][vulkan][d3d11][d3d12]") {
    constexpr Result refused = Result::feature_not_supported;
    const OwnedParameters parameters = rig.ngx().capabilities();
    CHECK(parameters->get<int32_t>(key::ray_reconstruction_available) == 0);
    CHECK(parameters->get<int32_t>(key::frame_generation_available) == 0);
    CHECK(parameters->get<int32_t>(key::available) == 1);

    const auto update =
        reinterpret_cast<Result (*)(const ngx::Identifier*, ngx::Feature)>(find_symbol("NVSDK_NGX_UpdateFeature"));
    REQUIRE(update != nullptr);
    Player player(rig);
    ngx::Parameters& own = player.parameters();
    // One feature between each two frames: 11 is frame generation and 13 ray reconstruction.
    const auto ask = [&](Frame&, int frame) {
        const ngx::Discovery discovery{.feature = static_cast<ngx::Feature>(frame)};
        CAPTURE(frame);
        CHECK(update(&discovery.identifier, discovery.feature) == refused);
        ngx::Requirement requirement;
        if (discovery.feature == ngx::Feature::super_sampling) {
            CHECK(rig.ngx().requirement(discovery, requirement) == Result::success);
            CHECK(requirement.unsupported == 0);
            return;
        }
        CHECK(rig.ngx().requirement(discovery, requirement) == refused);
        CHECK(requirement.unsupported == ngx::unsupported::not_implemented);
        CHECK(rig.ngx().scratch_size(discovery.feature, own) == refused);
        ngx::Handle stale;
        ngx::Handle* handle = &stale;
        rig.device().record([&](void* commands) {
            CHECK(rig.ngx().create_feature(commands, discovery.feature, own, handle) == refused);
            CHECK(handle == nullptr);
            CHECK(rig.ngx().evaluate_feature(commands, handle, own) == Result::invalid_parameter);
        });
        CHECK(rig.ngx().release_feature(handle) == Result::invalid_parameter);
        CHECK_FALSE(take_complaints().empty());
    };
    CHECK((player.play(ask) == plain_film(rig)));
}

// Both layers turn on robust access, and validation reports a shader that needs a feature which they left off.
TEST_CASE_METHOD(Row, "The translation layer's device is used as it is", "[row18][d3d11][d3d12][ffx][xess]") {
    Player player(rig);
    CHECK(player.feature<Feature>().backend() ==
          (rig.device().api() == Api::d3d11 ? ngx::Backend::fp32 : ngx::Backend::fp16));
    const Film film = player.play();
    const auto reset = [](Frame& shot, int) { shot.values.reset = true; };
    CHECK(quality(film) > quality(player.play(reset)) + 3);
}

}  // namespace
}  // namespace d4r::games
