// `./dev sanitize thread` is what sees a race. Without it these see crashes, wrong results and leaks.
#include <atomic>
#include <deque>
#include <latch>
#include <thread>

#include "tests/runtime/faults/driver.hpp"
#include "tests/support/player.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::ngx {

using namespace games;

namespace {

/// One thread's view, with a command pool of its own. Catch2's assertions are for the main thread alone.
class View {
public:
    explicit View(const Rig& rig) : ngx_(rig.ngx()), player_(rig, {.by_hand = true}), commands_(rig.vulkan()) {
        player_.draw(0);
    }

    Result create() { return ngx_.create_feature(nullptr, Feature::super_sampling, player_.parameters(), handle); }

    /// Records a frame, and throws it away.
    [[nodiscard]] Result evaluate(const Handle* feature) {
        const Result result = ngx_.evaluate_feature(commands_.begin(), feature, player_.parameters());
        commands_.drop();
        return result;
    }

    Handle* handle = nullptr;

private:
    const Ngx& ngx_;
    Player player_;
    VulkanCommands commands_;
};

/// Starts the jobs together, and waits for them all.
void run_together(const std::vector<std::function<void()>>& jobs) {
    std::latch start(std::ssize(jobs));
    std::vector<std::jthread> threads;
    threads.reserve(jobs.size());
    for (const auto& job : jobs) {
        threads.emplace_back([&] {
            start.arrive_and_wait();
            job();
        });
    }
}

/// What a game's menu thread does. Gives how many of its calls failed.
int query_everything() {
    Parameters* parameters = nullptr;
    if (failed(api().GetCapabilityParameters(&parameters))) return 1;
    parameters->set(key::size.x, 1920U);
    parameters->set(key::size.y, 1080U);
    parameters->set(key::quality, Quality::balanced);
    int failures = 0;
    for (const char* callback : {key::optimal_settings_callback, key::stats_callback}) {
        failures += failed(parameters->get_pointer<ParameterCallback>(callback)(parameters));
    }
    Parameters* shared = nullptr;
    return failures + failed(api().GetParameters(&shared)) + failed(api().DestroyParameters(parameters));
}

constexpr int rounds = 10;

}  // namespace

TEST_CASE("threads create, evaluate, release and query on two devices at once", "[threads]") {
    const FaultyDriver driver(FaultyDriver::Kernels::hollow);
    const std::array<Rig, 2> rigs;
    std::deque<View> views;
    for (const Rig& rig : rigs) {
        rig.restart(FaultyDriver::loaders());
        views.emplace_back(rig);
        views.emplace_back(rig);
    }
    std::atomic<int> failures = 0;
    std::vector<std::function<void()>> jobs(2, [&] {
        for (int round = 0; round < 5 * rounds; ++round) failures += query_everything();
    });
    for (View& view : views) {
        jobs.emplace_back([&] {
            for (int round = 0; round < rounds; ++round) {
                failures += failed(view.create());
                for (int frame = 0; frame < 3; ++frame) failures += failed(view.evaluate(view.handle));
                failures += failed(api().ReleaseFeature(view.handle));
            }
        });
    }
    run_together(jobs);
    CHECK(failures == 0);
    CHECK(api().Shutdown() == Result::success);
    CHECK(driver.holdings().empty());
}

TEST_CASE("a feature may be released while other threads evaluate it", "[threads]") {
    const FaultyDriver driver(FaultyDriver::Kernels::hollow);
    const Rig rig;
    rig.restart(FaultyDriver::loaders());
    View owner(rig);
    View other(rig);
    std::atomic<int> wrong = 0;
    for (int round = 0; round < rounds; ++round) {
        REQUIRE(owner.create() == Result::success);
        std::latch evaluated(2);
        const auto evaluate_until_gone = [&](View& view) {
            Result result = view.evaluate(owner.handle);
            evaluated.count_down();
            wrong += failed(result);
            while (result == Result::success) result = view.evaluate(owner.handle);
            wrong += result != Result::feature_not_found;
        };
        run_together({[&] { evaluate_until_gone(owner); }, [&] { evaluate_until_gone(other); },
                      [&] {
                          evaluated.wait();
                          wrong += failed(api().ReleaseFeature(owner.handle));
                      }});
    }
    CHECK(wrong == 0);
}

TEST_CASE("a device may be shut down while other threads create on it, and its neighbour plays on", "[threads]") {
    const FaultyDriver driver(FaultyDriver::Kernels::hollow);
    const Rig leaving;
    const Rig staying;
    staying.restart(FaultyDriver::loaders());
    View doomed(leaving);
    View neighbour(staying);
    REQUIRE(neighbour.create() == Result::success);
    const int64_t neighbour_bytes = driver.holdings().at("bytes");
    std::atomic<int> wrong = 0;
    for (int round = 0; round < rounds; ++round) {
        leaving.restart(FaultyDriver::loaders());
        std::latch created(1);
        run_together({[&] {
                          Result result = doomed.create();
                          created.count_down();
                          while (result == Result::success) {
                              api().ReleaseFeature(doomed.handle);
                              result = doomed.create();
                          }
                          wrong += result != Result::not_initialized;
                      },
                      [&] {
                          created.wait();
                          wrong += failed(leaving.ngx().shutdown());
                      },
                      [&] { wrong += failed(neighbour.evaluate(neighbour.handle)) + query_everything(); }});
        REQUIRE(driver.holdings().at("bytes") == neighbour_bytes);
    }
    CHECK(wrong == 0);
}

}  // namespace d4r::ngx
