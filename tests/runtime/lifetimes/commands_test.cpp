// What games do with the command buffers that hold our frames. Validation fails a test that frees anything too soon.
#include <catch2/generators/catch_generators.hpp>
#include <deque>
#include <random>
#include <thread>
#include <utility>

#include "tests/support/player.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::games {
namespace {

constexpr uint64_t mib = 1 << 20;

struct Table {
    /// What the game drew last, into commands that were dropped first.
    static void record(VulkanCommands& commands, const Player& player) {
        commands.record([&](VkCommandBuffer buffer) { REQUIRE(player.record(buffer) == Result::success); });
    }

    static void run(VulkanCommands& commands, const Player& player) {
        record(commands, player);
        commands.submit();
        commands.wait();
    }

    /// Gives the library every chance to free what it should not.
    void play_another() const {
        Player other(rig);
        std::ignore = other.advance(12);
    }

    const Rig rig{{.features = 0, .timeline_semaphores = true}};
};

}  // namespace

TEST_CASE_METHOD(Table, "a frame may be submitted again, before and after its feature's release") {
    Player player(rig);
    VulkanCommands commands(rig.vulkan());
    player.draw(0);
    run(commands, player);
    commands.submit_held();
    player.release();
    commands.resume();
    commands.wait();
    play_another();
    commands.submit();
    commands.wait();
    CHECK((player.picture() == plain_film(rig).front()));
}

TEST_CASE_METHOD(Table, "a frame may be submitted again after a hundred later ones") {
    Player player(rig);
    VulkanCommands early(rig.vulkan());
    VulkanCommands later(rig.vulkan());
    player.draw(0);
    run(early, player);
    for (int frame = 0; frame < 100; ++frame) run(later, player);
    early.submit();
    early.wait();
    CHECK((player.picture() == plain_film(rig).front()));
}

TEST_CASE_METHOD(Table, "two frames may be submitted out of order, around a release") {
    Player player(rig);
    VulkanCommands first(rig.vulkan());
    VulkanCommands second(rig.vulkan());
    player.draw(0);
    record(first, player);
    record(second, player);
    second.submit();
    second.wait();
    player.release();
    play_another();
    first.submit();
    first.wait();
    CHECK((player.picture() == plain_film(rig).front()));
}

TEST_CASE_METHOD(Table, "a storm of releases, each before the game has waited for its frame, frees none too soon") {
    Player player(rig, {.by_hand = true});
    std::deque<VulkanCommands> ring;
    while (ring.size() < 3) ring.emplace_back(rig.vulkan());
    player.draw(0);
    uint64_t settled = 0;
    for (size_t round = 0; round < 200; ++round) {
        VulkanCommands& commands = ring[round % ring.size()];
        VkCommandBuffer buffer = commands.begin();
        REQUIRE(player.feature().try_create(buffer) == Result::success);
        REQUIRE(player.record(buffer) == Result::success);
        commands.end();
        commands.submit();
        // Our commands run meanwhile, but the buffer is pending until the game has waited for it.
        std::this_thread::sleep_for(std::chrono::milliseconds(round < 8 ? 200 : 1));
        player.release();
        if (round == ring.size()) settled = rig.memory_bytes();
    }
    CHECK(rig.memory_bytes() == settled);
}

TEST_CASE_METHOD(Table, "a frame that is dropped at each resize holds memory only until its buffer is used again") {
    VulkanCommands commands(rig.vulkan());
    const auto memory_with_a_new_feature = [&] {
        Player player(rig);
        player.draw(0);
        run(commands, player);
        run(commands, player);
        const uint64_t bytes = rig.memory_bytes();
        record(commands, player);
        commands.drop();
        return bytes;
    };
    const uint64_t alone = memory_with_a_new_feature();
    for (int resize = 0; resize < 30; ++resize) CHECK(memory_with_a_new_feature() == alone);
}

TEST_CASE_METHOD(Table, "what nothing proves to be over is held within the limits") {
    // Each is a quarter of the soft limit, and its one frame is in a buffer that the library never sees again.
    const bool do_frames_run = GENERATE(true, false);
    Player large(rig, {.scene = {.output = {2048, 1536}}, .by_hand = true});
    Player small(rig);
    large.draw(0);
    std::deque<VulkanCommands> lost;
    uint64_t most = 0;
    for (int resize = 0; resize < 40; ++resize) {
        REQUIRE(large.create() == Result::success);
        record(lost.emplace_back(rig.vulkan()), large);
        lost.back().drop();
        large.release();
        if (do_frames_run) std::ignore = small.advance(10);
        most = std::max(most, rig.memory_bytes());
    }
    CHECK(most > 128 * mib);
    CHECK(most < (do_frames_run ? 256 : 2048) * mib + 80 * mib);
}

TEST_CASE_METHOD(Table, "the frames after a first that was never submitted are those of a new feature") {
    const int dropped = GENERATE(1, 2);
    const Habits habits{.flags = Habits{}.flags | flag::upscale_alpha};
    Player player(rig, habits);
    VulkanCommands commands(rig.vulkan());
    player.draw(0);
    for (int frame = 0; frame < dropped; ++frame) record(commands, player);
    commands.drop();
    CHECK((player.play() == play(rig, habits)));
}

TEST_CASE("a seeded walk over record, submit, resubmit, drop, release and shutdown stays valid") {
    const uint32_t seed = GENERATE(1U, 2U, 3U, 4U);
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Table table;
    std::array players{Player(table.rig, {.by_hand = true}),
                       Player(table.rig, {.scene = {.output = {40, 36}}, .render = {20, 18}, .by_hand = true})};
    std::array<bool, players.size()> is_live{};
    std::deque<VulkanCommands> buffers;
    while (buffers.size() < 5) buffers.emplace_back(table.rig.vulkan());
    std::array<bool, 5> is_recorded{};
    for (Player& player : players) player.draw(0);

    for (int step = 0; step < 300; ++step) {
        const size_t which = random() % players.size();
        const size_t slot = random() % buffers.size();
        const uint32_t action = random() % 100;
        CAPTURE(step, action);
        Player& player = players[which];
        if (action < 40) {
            if (!std::exchange(is_live[which], true)) REQUIRE(player.feature().try_create(nullptr) == Result::success);
            buffers[slot].record([&](VkCommandBuffer buffer) {
                for (uint32_t frame = 0; frame <= action % 2; ++frame)
                    REQUIRE(player.record(buffer) == Result::success);
            });
            is_recorded[slot] = true;
        } else if (action < 75) {
            if (is_recorded[slot]) buffers[slot].submit();  // for the first time or again, in any order
        } else if (action < 85) {
            buffers[slot].drop();
            is_recorded[slot] = false;
        } else if (action < 99) {
            if (std::exchange(is_live[which], false)) player.release();
        } else {
            for (VulkanCommands& commands : buffers) commands.drop();
            table.rig.restart({});
            is_recorded = {};
            is_live = {};
        }
    }
    for (VulkanCommands& commands : buffers) commands.drop();
    CHECK((play(table.rig, {}) == plain_film(table.rig)));
}

}  // namespace d4r::games
