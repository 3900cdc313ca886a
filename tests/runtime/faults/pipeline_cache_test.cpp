#include "engine/base/pipeline_cache.hpp"

#include <algorithm>
#include <fstream>
#include <thread>

#include "tests/runtime/faults/driver.hpp"
#include "tests/runtime/faults/player_settings.hpp"
#include "tests/support/player.hpp"
#include "tools/client/vulkan_device.hpp"
#include "tools/gpu/disguise.hpp"

namespace d4r::ngx {
namespace {

using namespace games;
namespace fs = std::filesystem;
namespace vk = engine::vk;

constexpr uint32_t spirv[] = {
#include "hollow.inc"
};

std::string read(const fs::path& file) {
    std::ifstream stream(file, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
}

void write(const fs::path& file, std::string_view bytes) {
    std::ofstream(file, std::ios::binary) << bytes;
}

struct Cached {
    Cached() { driver.cache_line = "machine code"; }

    /// One run of a game that builds one pipeline.
    void play(uint32_t kernel = 0) const {
        const vk::Context context(device, folder.u8string());
        const vk::PipelineLayout layout(context, {}, 0);
        const vk::Pipeline pipeline(layout, {.spirv = spirv, .constants = {kernel}});
    }

    [[nodiscard]] bool compiles(uint32_t kernel = 0) {
        driver.compiled = 0;
        play(kernel);
        return driver.compiled != 0;
    }

    [[nodiscard]] std::vector<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }

    FaultyDriver driver{FaultyDriver::Kernels::hollow};
    Rig rig;
    engine::BorrowedDevice device{rig.vulkan().instance(), rig.vulkan().gpu(), rig.vulkan().handle(),
                                  vkGetInstanceProcAddr, FaultyDriver::loaders().device};
    TemporaryPath home;
    fs::path folder = home.path / u8"caché folder" / "pipelines";
};

}  // namespace

TEST_CASE_METHOD(Cached, "a pipeline is compiled once for each kernel and driver", "[cache]") {
    CHECK(compiles(0));
    CHECK(compiles(1));
    CHECK_FALSE(compiles(0));
    CHECK_FALSE(compiles(1));

    // The same GPU after an update of its driver.
    device.get_instance_proc_addr =
        test::disguised_loader({[](auto& gpu) { ++gpu.pipelineCacheUUID[VK_UUID_SIZE - 1]; }});
    driver.cache_data_given.clear();
    CHECK(compiles());
    CHECK(driver.cache_data_given.empty());
    device.get_instance_proc_addr = vkGetInstanceProcAddr;
    CHECK_FALSE(compiles());
    CHECK(files().size() == 3);
}

TEST_CASE_METHOD(Cached, "what the driver adds to a cache is kept with what it had", "[cache]") {
    play();
    const std::string first = std::exchange(driver.cache_line, "robust code");
    CHECK(compiles());
    CHECK_FALSE(compiles());
    driver.cache_line = first;
    CHECK_FALSE(compiles());
}

TEST_CASE_METHOD(Cached, "a torn, changed or foreign file never reaches the driver, and is replaced", "[cache]") {
    play(1);
    const std::string foreign = read(files().at(0));
    fs::remove_all(folder);
    play();
    const fs::path file = files().at(0);
    const std::string whole = read(file);

    std::vector<std::string> damaged{foreign, whole + '\0'};
    for (size_t i = 0; i < whole.size(); ++i) {
        damaged.push_back(whole.substr(0, i));
        damaged.emplace_back(whole)[i] ^= 1;
    }
    for (const std::string& bytes : damaged) {
        write(file, bytes);
        REQUIRE(compiles());
        REQUIRE(read(file) == whole);
    }
    fs::resize_file(file, uintmax_t{1} << 36U);
    CHECK(compiles());
    CHECK(driver.cache_data_given.empty());
}

TEST_CASE_METHOD(Cached, "a cache that cannot be used costs only the compile", "[cache]") {
    SECTION("none is wanted") {
        folder.clear();
    }
    SECTION("a file is where the folder should be") {
        write(home.path, "");
    }
    SECTION("a folder is where the file should be") {
        play();
        const fs::path file = files().at(0);
        fs::remove(file);
        fs::create_directories(file / "inside");
        play();
        CHECK(files().size() == 1);
    }
    SECTION("the driver's data is past the limit") {
        driver.cache_line.assign(vk::PipelineCache::max_file_bytes, 'x');
    }
    CHECK(compiles());
    CHECK(compiles());
}

TEST_CASE_METHOD(Cached, "the folder is bounded: the files used longest ago go, and only ours", "[cache]") {
    const auto age = [](const fs::path& file, int hours) {
        fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(hours));
    };
    play(0);
    age(files().at(0), 3);
    play(0);
    write(folder / "save.dat", "the player's");
    age(folder / "save.dat", 9);
    const auto add_old_files = [&](size_t count, uintmax_t bytes) {
        for (size_t i = 0; i < count; ++i) {
            const fs::path file = folder / ("old" + std::to_string(i) + ".d4rp");
            write(file, "");
            fs::resize_file(file, bytes);
            age(file, 2);
        }
    };
    SECTION("by count") {
        add_old_files(vk::PipelineCache::max_files + 5, 1);
        play(1);
        CHECK(files().size() == vk::PipelineCache::max_files + 1);
    }
    SECTION("by size") {
        add_old_files(6, vk::PipelineCache::max_folder_bytes / 4);
        play(1);
        CHECK(files().size() == 3 + 2 + 1);
    }
    CHECK_FALSE(compiles(0));
    CHECK_FALSE(compiles(1));
    CHECK(read(folder / "save.dat") == "the player's");
}

TEST_CASE_METHOD(Cached, "games that share the folder see only whole files", "[cache][threads]") {
    constexpr uint32_t kernels = 20;
    driver.cache_line.assign(100'000, 'x');
    {
        std::array<std::jthread, 4> runs;
        for (std::jthread& game : runs) {
            game = std::jthread([&] {
                for (uint32_t kernel = 0; kernel < kernels; ++kernel) play(kernel);
            });
        }
    }
    CHECK(files().size() == kernels);
    for (uint32_t kernel = 0; kernel < kernels; ++kernel) CHECK_FALSE(compiles(kernel));
    CHECK(std::ranges::all_of(driver.cache_data_given,
                              [&](const auto& data) { return data.ends_with(driver.cache_line); }));
}

TEST_CASE_METHOD(Cached, "a game's second run compiles nothing", "[cache]") {
    const Variable setting("D4R_PIPELINE_CACHE", folder);
    for (const bool is_first : {true, false}) {
        rig.restart(FaultyDriver::loaders());
        driver.compiled = 0;
        CHECK(Player(rig, {.by_hand = true}).create() == Result::success);
        CHECK((driver.compiled > 0) == is_first);
    }
}

}  // namespace d4r::ngx
