// `./dev sanitize thread` is what sees a race. Without it these see crashes, wrong results and leaks.
#include <atomic>
#include <deque>
#include <latch>
#include <thread>

#include "tests/ngx_shim/game.hpp"
#include "tests/runtime/faults/driver.hpp"

namespace d4r::ngx {
namespace {

namespace vk = engine::vk;

/// One thread's view, with a command pool of its own. Catch2's assertions are for the main thread alone.
class View {
public:
    explicit View(const Host& host) : host_(host), game_(host) {
        game_.draw();
        const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
        pool_ = vk::create<decltype(pool_)>(context(), &VolkDeviceTable::vkCreateCommandPool, pool, "create a pool");
    }

    Result create() {
        return api().CreateFeature1(host_.device(), nullptr, Feature::super_sampling, &game_.parameters(), &handle);
    }

    /// Records a frame, and throws it away.
    [[nodiscard]] Result evaluate(const Handle* feature) const {
        const VolkDeviceTable& table = context().api();
        const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               .commandPool = pool_.get(),
                                               .commandBufferCount = 1};
        const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
        VkCommandBuffer cmd = VK_NULL_HANDLE;
        vk::check(table.vkAllocateCommandBuffers(host_.device(), &info, &cmd), "allocate a command buffer");
        vk::check(table.vkBeginCommandBuffer(cmd, &begin), "begin a command buffer");
        const Result result = api().EvaluateFeature(cmd, feature, &game_.parameters(), nullptr);
        table.vkFreeCommandBuffers(host_.device(), pool_.get(), 1, &cmd);
        return result;
    }

    Handle* handle = nullptr;

private:
    [[nodiscard]] const vk::Context& context() const { return host_.gpu().context(); }

    const Host& host_;
    Game game_;
    vk::Owned<VkCommandPool, &VolkDeviceTable::vkDestroyCommandPool> pool_;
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
    const std::array<Host, 2> hosts;
    std::deque<View> views;
    for (const Host& host : hosts) {
        FaultyDriver::restart(host);
        views.emplace_back(host);
        views.emplace_back(host);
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
    const Host host;
    FaultyDriver::restart(host);
    View owner(host);
    const View other(host);
    std::atomic<int> wrong = 0;
    for (int round = 0; round < rounds; ++round) {
        REQUIRE(owner.create() == Result::success);
        std::latch evaluated(2);
        const auto evaluate_until_gone = [&](const View& view) {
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
    const Host leaving;
    const Host staying;
    FaultyDriver::restart(staying);
    View doomed(leaving);
    View neighbour(staying);
    REQUIRE(neighbour.create() == Result::success);
    const int64_t neighbour_bytes = driver.holdings().at("bytes");
    std::atomic<int> wrong = 0;
    for (int round = 0; round < rounds; ++round) {
        FaultyDriver::restart(leaving);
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
                          wrong += failed(api().Shutdown1(leaving.device()));
                      },
                      [&] { wrong += failed(neighbour.evaluate(neighbour.handle)) + query_everything(); }});
        REQUIRE(driver.holdings().at("bytes") == neighbour_bytes);
    }
    CHECK(wrong == 0);
}

}  // namespace d4r::ngx
