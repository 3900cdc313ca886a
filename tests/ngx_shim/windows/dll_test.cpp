// The DLLs as files, and as clients built for the MSVC ABI meet them.
#include <windows.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <set>
#include <string>

#include "msvc/clients.hpp"
#include "ngx/d3d.hpp"
#include "tests/support/reference.hpp"
#include "tools/client/library.hpp"
#include "tools/client/vulkan_device.hpp"

using namespace d4r;
using namespace d4r::games;

namespace {

using Names = std::set<std::string>;

/// One of the built DLLs.
std::filesystem::path dll_path(const char* name) {
    return find_library().replace_filename(name).make_preferred();
}

class Dll {
public:
    explicit Dll(const char* name) : module_(LoadLibraryW(dll_path(name).c_str())) { REQUIRE(module_ != nullptr); }

    [[nodiscard]] HMODULE module() const { return module_; }

    template <typename Function = void>
    [[nodiscard]] Function* find(const std::string& name) const {
        return reinterpret_cast<Function*>(reinterpret_cast<void (*)()>(GetProcAddress(module_, name.c_str())));
    }

    [[nodiscard]] Names imports() const {
        Names names;
        for (auto* entry = directory<IMAGE_IMPORT_DESCRIPTOR>(IMAGE_DIRECTORY_ENTRY_IMPORT); entry->Name; ++entry) {
            names.insert(at<char>(entry->Name));
        }
        return names;
    }

    [[nodiscard]] Names exports() const {
        const auto& table = *directory<IMAGE_EXPORT_DIRECTORY>(IMAGE_DIRECTORY_ENTRY_EXPORT);
        Names names;
        for (const DWORD name : std::span(at<DWORD>(table.AddressOfNames), table.NumberOfNames)) {
            names.insert(at<char>(name));
        }
        return names;
    }

private:
    template <typename T>
    [[nodiscard]] const T* at(DWORD offset) const {
        return reinterpret_cast<const T*>(reinterpret_cast<const std::byte*>(module_) + offset);
    }
    template <typename T>
    [[nodiscard]] const T* directory(int index) const {
        const auto& headers = *at<IMAGE_NT_HEADERS>(at<IMAGE_DOS_HEADER>(0)->e_lfanew);
        return at<T>(headers.OptionalHeader.DataDirectory[index].VirtualAddress);
    }

    HMODULE module_;
};

std::string failure(const char* client_result) {
    return client_result ? client_result : "none";
}

std::string export_prefix(Api api) {
    return api == Api::vulkan ? "NVSDK_NGX_VULKAN_" : api == Api::d3d11 ? "NVSDK_NGX_D3D11_" : "NVSDK_NGX_D3D12_";
}

}  // namespace

TEST_CASE("The DLLs import only system DLLs, and stay loaded") {
    const char* name = GENERATE("_nvngx.dll", "nvngx.dll", "nvngx_dlss.dll");
    CAPTURE(name);
    const Dll dll(name);
    CHECK(dll.imports() == Names{"KERNEL32.dll", "msvcrt.dll"});
    FreeLibrary(dll.module());
    CHECK(GetModuleHandleA(name) == dll.module());
}

TEST_CASE("The core exports the core layer of all three APIs, and nothing else") {
    const Dll dll(GENERATE("_nvngx.dll", "nvngx.dll"));
    Names expected{"NVSDK_NGX_UpdateFeature"};
    const auto note = [&](const char* name) {
        expected.insert(name);
        return dll.find(name);
    };
    CHECK(failure(ngx::vulkan::Exports().load(note)) == "none");
    CHECK(failure(ngx::D3D11::Exports().load(note)) == "none");
    CHECK(failure(ngx::D3D12::Exports().load(note)) == "none");
    CHECK(dll.exports() == expected);
}

TEST_CASE("The snippet tells its version and needs, and has no parameter objects") {
    const Dll dll("nvngx_dlss.dll");
    for (const std::string& name : dll.exports()) {
        CAPTURE(name);
        CHECK(name.starts_with("NVSDK_NGX_"));
        CHECK_FALSE(name.ends_with("Parameters"));
    }
    const auto number = [&](const std::string& name) { return dll.find<uint32_t()>("NVSDK_NGX_" + name)(); };
    CHECK(number("GetSnippetVersion") == 0x30500);
    CHECK(number("GetAPIVersion") == 0x13);
    CHECK(number("GetApplicationId") == 0);
    CHECK(number("GetDriverVersion") == 0);
    CHECK(number("GetGPUArchitecture") == 0);
    CHECK(dll.find<ngx::Result(void*)>("NVSDK_NGX_SetInfoCallback")(nullptr) == ngx::Result::success);

    const auto driver_version = dll.find<ngx::Result(uint32_t*, uint32_t, uint32_t*)>("NVSDK_NGX_GetDriverVersionEx");
    uint32_t parts[] = {9, 9};
    uint32_t count = 0;
    CHECK(driver_version(parts, 1, &count) == ngx::Result::success);
    CHECK((count == 2 && parts[0] == 0 && parts[1] == 9));
    CHECK(driver_version(nullptr, 0, nullptr) == ngx::Result::invalid_parameter);
}

TEST_CASE("The snippet's version resource names the interface and d4r") {
    const std::filesystem::path path = dll_path("nvngx_dlss.dll");
    std::vector<std::byte> block(GetFileVersionInfoSizeW(path.c_str(), nullptr));
    REQUIRE(GetFileVersionInfoW(path.c_str(), 0, block.size(), block.data()));
    const auto value = [&](const wchar_t* key) {
        void* found = nullptr;
        UINT length = 0;
        REQUIRE(VerQueryValueW(block.data(), key, &found, &length));
        return found;
    };
    const auto text = [&](const std::wstring& key) {
        return std::wstring(static_cast<wchar_t*>(value((L"\\StringFileInfo\\040904B0\\" + key).c_str())));
    };
    CHECK(static_cast<VS_FIXEDFILEINFO*>(value(L"\\"))->dwFileVersionMS == MAKELONG(5, 3));
    CHECK(text(L"FileVersion") == L"3.5.0.0");
    CHECK(text(L"ProductName") == L"d4r");
    CHECK(text(L"ProductVersion") == L"" D4R_VERSION);
}

TEST_CASE("A game built for the MSVC ABI reaches every slot of a parameter object") {
    const auto exports = Library(find_library()).exports<ngx::D3D11::Exports>();
    ngx::Parameters* parameters = nullptr;
    REQUIRE(exports.AllocateParameters(&parameters) == ngx::Result::success);
    CHECK(failure(game_uses_parameters(parameters)) == "none");
    CHECK(exports.DestroyParameters(parameters) == ngx::Result::success);
}

TEST_CASE("A core built for the MSVC ABI upscales through the snippet") {
    const Api api = GENERATE(from_range(std::span(all_apis)));
    CAPTURE(name(api));
    const Rig rig({.api = api, .features = 0}, Rig::Start::bare);
    Targets targets(rig.device(), usual.scene.output, usual.layout());
    const FrameDesc& drawn = targets.draw(usual.shoot(0));
    std::list<NgxResource> resources;
    const auto resource = [&](const Region& region) {
        return resources.emplace_back(rig.ngx().describe(*region.texture)).value();
    };
    struct Snippet {
        Dll dll;
        std::string prefix;
    } snippet{Dll("nvngx_dlss.dll"), export_prefix(api)};

    SnippetJob job{.find =
                       [](void* library, const char* name) {
                           const auto& [dll, prefix] = *static_cast<Snippet*>(library);
                           return dll.find(prefix + name);
                       },
                   .library = &snippet,
                   .device = rig.device().native(),
                   .output_width = usual.scene.output.width,
                   .output_height = usual.scene.output.height,
                   .colour = resource(drawn.colour),
                   .depth = resource(drawn.depth),
                   .motion = resource(drawn.motion),
                   .exposure = resource(drawn.exposure),
                   .output = resource(drawn.output)};
    if (api == Api::vulkan) {
        job.vulkan_instance = rig.vulkan().instance();
        job.vulkan_gpu = rig.vulkan().gpu();
    }

    rig.device().run([&](void* commands) { REQUIRE(failure(core_starts(job, commands)) == "none"); });
    for (int frame = 0; frame < clip_length; ++frame) {
        const Jitter jitter = targets.draw(usual.shoot(frame)).values.jitter;
        rig.device().run([&](void* commands) {
            CHECK(failure(core_evaluates(job, commands, jitter[0], jitter[1], frame == 0)) == "none");
        });
    }
    const Image output = targets.read_output();
    CHECK(failure(core_stops(job)) == "none");
    CHECK(match_db(output) >= same_picture);
}
