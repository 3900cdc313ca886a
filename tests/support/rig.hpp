// The test game's host as tests use it: the library under test, a validated device, and a log that they can read.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include "tests/support/validation.hpp"
#include "tools/client/host.hpp"
#include "tools/client/ngx.hpp"

template <>
struct Catch::StringMaker<d4r::ngx::Result> {
    static std::string convert(d4r::ngx::Result result) { return std::string(name(result)); }
};

namespace d4r::games {

using namespace client;
using ngx::Result;
namespace key = ngx::key;
namespace flag = ngx::create_flag;

/// The one that was built with the tests, unless D4R_NGX_LIBRARY names another for NGX.
[[nodiscard]] std::string library_path(Front front = Front::ngx, Api api = Api::vulkan);
/// These are of NGX's library, and need no device.
[[nodiscard]] void* find_symbol(const char* name);
[[nodiscard]] const ngx::vulkan::Exports& api();
[[nodiscard]] OwnedParameters new_parameters();

/// For Init: the lines go to take_log().
[[nodiscard]] const ngx::CommonInfo& logging_info();
/// Empties the log, and lets the library say again what it has said.
void repeat_log();
/// What was logged since the last call of any of these four.
[[nodiscard]] std::vector<std::string> take_log();
/// Only the warnings and errors.
[[nodiscard]] std::vector<std::string> take_complaints();
/// Whether there is exactly one, and it holds `words`.
[[nodiscard]] bool logged_once(std::string_view words);
[[nodiscard]] bool complained_once(std::string_view words);

/// The test is skipped unless the GPU has exactly these features. The check outlives the device, so a leaked object
/// fails the test too.
class Rig : private test::ValidationCheck, public Host {
public:
    enum class Start : uint8_t { initialised, bare };

    /// On a bare one, the ABI is the test's to start and stop.
    explicit Rig(const DeviceOptions& options = {.features = 0}, Start start = Start::initialised,
                 Front front = Front::ngx);
    ~Rig();

    [[nodiscard]] Result init(VulkanLoaders loaders = {}) const { return ngx().init(logging_info(), loaders); }
    /// Shuts NGX down, initialises it with these entry points, and empties the log.
    void restart(VulkanLoaders loaders) const;
    [[nodiscard]] uint64_t memory_bytes() const { return abi().memory_bytes(); }
    /// What a Player gives for the failure for which NGX has this code.
    [[nodiscard]] Result refusal(Result ngx_code) const;
    /// Whether both the API and the ABI have it.
    [[nodiscard]] bool has(const Format& format) const;

private:
    Start start_;
};

/// Success is NGX's, and another ABI's failure is none of NGX's.
[[nodiscard]] Result as_result(Front front, Code code);

/// The library's calls that a frame should not make.
struct Costs {
    int allocations = 0;
    int pipelines = 0;
    int waits = 0;

    bool operator==(const Costs&) const = default;
};

/// A fixture whose tests all share one rig, since a device's first feature compiles the pipelines. It is on Vulkan, or
/// under Wine on the API that GAMES_API names, and speaks NGX or the ABI that GAMES_ABI names. A test fails for any
/// complaint in the log that it has not taken.
class Row : private test::ValidationCheck {
public:
    Row();
    ~Row();

    /// So far. Only a Vulkan game, and none with XeSS, gives the library its entry points, and so can count.
    [[nodiscard]] std::optional<Costs> costs() const;

    const Rig& rig;
};

/// One of the player's D4R_* variables, for as long as this lives. An empty value unsets it.
class Variable {
public:
    Variable(const char* name, const std::string& value);
    ~Variable() { put(usual_); }
    Variable(const Variable&) = delete;
    Variable& operator=(const Variable&) = delete;

private:
    void put(const std::string& value) const;

    const char* name_;
    std::string usual_;
};

}  // namespace d4r::games
