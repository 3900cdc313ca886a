// A game's device on any of the three APIs, with NGX initialised on it. Everything goes through the library's exports.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <optional>

#include "tools/client/host.hpp"
#include "tools/client/library.hpp"
#include "formats.hpp"
#include "ngx/keys.hpp"

template <>
struct Catch::StringMaker<d4r::ngx::Result> {
    static std::string convert(d4r::ngx::Result result) { return std::string(name(result)); }
};

namespace d4r::games {

using client::Api;
using client::Texture;
using ngx::Result;
namespace key = ngx::key;
namespace flag = ngx::create_flag;

struct TextureDesc {
    const Format* format = nullptr;
    Size size;
    bool is_output = false;  ///< it rests as NGX wants an output
    bool writable = false;   ///< by shaders
    /// It has further mip levels and array layers. On Vulkan the view is of a later one of each.
    bool has_siblings = false;
    bool views_stencil = false;  ///< on Vulkan, the view is the one that is rendered to
};

/// The library's calls that a frame should not make.
struct Costs {
    int allocations = 0;
    int pipelines = 0;
    int waits = 0;

    bool operator==(const Costs&) const = default;
};

class Rig {
public:
    virtual ~Rig() = default;

    [[nodiscard]] virtual Api api() const = 0;
    [[nodiscard]] bool has(std::string_view format) const;
    [[nodiscard]] virtual std::unique_ptr<Texture> texture(const TextureDesc& desc) = 0;

    /// Gives `calls` a new command buffer or list, which waits for finish(). Direct3D 11 has only its context.
    virtual void record(const std::function<void(void* commands)>& calls) = 0;
    /// Submits what was recorded. A texture's download then sees it.
    virtual void finish() = 0;

    /// A repeat keeps the features, and lets the log say again what it has said.
    [[nodiscard]] virtual Result init() = 0;
    [[nodiscard]] virtual client::OwnedParameters capabilities() = 0;
    [[nodiscard]] virtual Result requirement(const ngx::Discovery& discovery, ngx::Requirement& answer) = 0;
    [[nodiscard]] virtual Result scratch_size(ngx::Feature feature, const ngx::Parameters& parameters) = 0;
    [[nodiscard]] virtual Result create(void* commands, ngx::Feature feature, ngx::Parameters& parameters,
                                        ngx::Handle*& handle) = 0;
    [[nodiscard]] virtual Result evaluate(void* commands, const ngx::Handle* handle,
                                          const ngx::Parameters& parameters) = 0;
    virtual Result release(ngx::Handle* handle) = 0;

    /// The library's own count.
    [[nodiscard]] uint64_t memory_bytes();
    /// So far. Only a Vulkan game gives the library its entry points, and so can count.
    [[nodiscard]] virtual std::optional<Costs> costs() const { return std::nullopt; }
};

[[nodiscard]] const client::Library& library();
/// For Init: the lines go to take_complaints().
[[nodiscard]] const ngx::CommonInfo& logging_info();
/// The warnings and errors that were logged since the last call.
[[nodiscard]] std::vector<std::string> take_complaints();
/// Whether there is exactly one, and it holds `words`.
[[nodiscard]] bool complained_once(std::string_view words);

/// The calls that the APIs spell alike.
template <typename Exports, typename Commands>
class RigOn : public Rig {
public:
    client::OwnedParameters capabilities() override {
        ngx::Parameters* parameters = nullptr;
        REQUIRE(exports.GetCapabilityParameters(&parameters) == Result::success);
        return {parameters, exports.DestroyParameters};
    }
    Result scratch_size(ngx::Feature feature, const ngx::Parameters& parameters) override {
        size_t bytes = 0;
        return exports.GetScratchBufferSize(feature, &parameters, &bytes);
    }
    Result create(void* commands, ngx::Feature feature, ngx::Parameters& parameters, ngx::Handle*& handle) override {
        return exports.CreateFeature(static_cast<Commands>(commands), feature, &parameters, &handle);
    }
    Result evaluate(void* commands, const ngx::Handle* handle, const ngx::Parameters& parameters) override {
        return exports.EvaluateFeature(static_cast<Commands>(commands), handle, &parameters, nullptr);
    }
    Result release(ngx::Handle* handle) override { return exports.ReleaseFeature(handle); }

protected:
    const Exports exports = library().template exports<Exports>();
};

/// The rig for this run: Vulkan on Linux, and under Wine the Direct3D that GAMES_API names.
[[nodiscard]] std::unique_ptr<Rig> make_rig();
/// What validation has said since the last call. Under Wine it prints instead, which fails the whole program.
[[nodiscard]] std::vector<std::string> take_validation_messages();

/// The fixture of every test. All share one rig, since a device's first feature compiles the pipelines.
/// A test fails for anything that validation says, and for any complaint in the log that it has not taken.
class Row {
public:
    Row();
    ~Row();
    Row(const Row&) = delete;
    Row& operator=(const Row&) = delete;

    Rig& rig;
};

/// One of the player's D4R_* variables, for as long as this lives.
class Setting {
public:
    Setting(const char* variable, const char* value) : variable_(variable) { put(value); }
    ~Setting() { put(""); }
    Setting(const Setting&) = delete;
    Setting& operator=(const Setting&) = delete;

private:
    void put(const char* value) const;

    const char* variable_;
};

}  // namespace d4r::games
