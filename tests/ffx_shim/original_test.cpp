// Our library as the installer leaves it: in the place of a game's own, which lies beside it.
#include <random>

#include "tests/ffx_shim/mock_original.hpp"
#include "tests/support/player.hpp"
#include "tools/client/ffx.hpp"
#include "tools/client/files.hpp"
#include "tools/client/library.hpp"

namespace d4r::games {
namespace {

namespace fs = std::filesystem;
using Answer = ffx::Result;

class Installed : public Row {
public:
    Installed() {
        fs::create_directories(folder);
        fs::copy_file(utf8_path(library_path(Front::ffx, rig.device().api())), ours);
        fs::copy_file(executable_path().replace_filename("mock_original.dll"), original);
    }
    ~Installed() {
        std::error_code in_use;
        fs::remove_all(folder, in_use);
    }

    const fs::path folder =
        fs::temp_directory_path() / (u8"d4r é " + fs::path(std::to_string(std::random_device()())).u8string());
    const fs::path ours = folder / "amd_fidelityfx_loader_dx12.dll";
    const fs::path original = folder / "amd_fidelityfx_loader_dx12.dll.d4r-original";
};

TEST_CASE_METHOD(Installed, "Other effects reach the original untouched, and may call back",
                 "[fronts][ffx][vulkan][d3d12]") {
    const Library library(ours);
    const Library mock(original);
    const auto& seen = *static_cast<const test::Seen*>(mock.symbol("seen"));
    ffx::Exports api = library.exports<ffx::Exports>();

    uint64_t count = 0;
    ffx::AskVersions versions{.count = &count};
    CHECK(api.query(nullptr, &versions.header) == Answer::ok);
    CHECK(seen.type == 0);
    versions.create_type = ffx::type::create_frame_generation;
    CHECK(api.query(nullptr, &versions.header) == Answer::ok);
    CHECK(count == 2);
    ffx::OldMessages messages;
    CHECK(api.configure(nullptr, &messages.header) == Answer::ok);
    CHECK(seen.type == messages.header.type);

    const int allocator = 0;
    void* context = nullptr;
    ffx::Header create{ffx::type::create_frame_generation};
    REQUIRE(api.create(&context, &create, &allocator) == Answer::ok);
    CHECK(context == &seen);
    CHECK(seen.allocator == &allocator);
    ffx::AskProvider provider;
    CHECK(api.query(&context, &provider.header) == Answer::ok);
    CHECK(seen.type == provider.header.type);

    ffx::Header generate{0x20003};
    std::function<void()> inner = [&] { CHECK(api.dispatch(&context, &generate) == Answer::ok); };
    test::Present present{.callback = [](void* user) { (*static_cast<std::function<void()>*>(user))(); },
                          .user = &inner};
    CHECK(api.dispatch(&context, &present.header) == Answer::ok);
    CHECK(seen.type == generate.type);
    CHECK(api.destroy(&context, &allocator) == Answer::ok);
    CHECK(seen.context == &seen);
    CHECK(seen.allocator == &allocator);
}

TEST_CASE_METHOD(Installed, "The library stays when its host unloads it", "[fronts][ffx][vulkan][d3d12]") {
    const ffx::Exports api = Library(ours).exports<ffx::Exports>();
    ffx::AskInputs question;
    CHECK(api.query(nullptr, &question.header) == Answer::ok);
}

TEST_CASE_METHOD(Installed, "A damaged original costs only the other effects", "[fronts][ffx][vulkan][d3d12]") {
    fs::resize_file(original, 10);
    const Library library(ours);
    Ffx abi(library, rig.device());
    abi.start({});
    void* context = nullptr;
    ffx::Header create{ffx::type::create_frame_generation};
    CHECK(abi.api.create(&context, &create, nullptr) == Answer::no_provider);
    CHECK_FALSE(take_complaints().empty());
    CHECK(abi.create(nullptr, Habits{}.feature())->is_live());
}

// The Linux library cannot serve Direct3D 12.
TEST_CASE_METHOD(Installed, "The original upscales on a device that d4r cannot serve", "[fronts][ffx][vulkan]") {
    const Library library(ours);
    const Library mock(original);
    const auto& seen = *static_cast<const test::Seen*>(mock.symbol("seen"));
    const ffx::Exports api = library.exports<ffx::Exports>();
    uint64_t count = 1;
    ffx::VersionOverride version;
    ffx::AskVersions versions{.count = &count, .ids = &version.id};
    REQUIRE(api.query(nullptr, &versions.header) == Answer::ok);

    ffx::D3D12Link link{{ffx::type::d3d12, &version.header}, &count};
    ffx::Create create{.header = {ffx::type::create, &link.header}, .max_output = {64, 64}};
    void* context = nullptr;
    REQUIRE(api.create(&context, &create.header, nullptr) == Answer::ok);
    CHECK(context == &seen);
    CHECK_FALSE(seen.has_version);
    CHECK(link.header.next == &version.header);
    ffx::Upscale frame;
    CHECK(api.dispatch(&context, &frame.header) == Answer::ok);
    CHECK(seen.type == frame.header.type);
}

}  // namespace
}  // namespace d4r::games
