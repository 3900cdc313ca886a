// A game's side of the ABI: the library opened by dlopen, and NGX initialised on a validated device.
#pragma once

#include <catch2/catch_test_macros.hpp>

#include <memory>
#include <string>
#include <vector>

#include "ngx/extension.hpp"
#include "ngx/keys.hpp"
#include "ngx/vulkan.hpp"
#include "tests/support/gpu.hpp"

template <>
struct Catch::StringMaker<d4r::ngx::Result> {
    static std::string convert(d4r::ngx::Result result) { return std::string(name(result)); }
};

namespace d4r::ngx {

[[nodiscard]] void* find_symbol(const char* name);
[[nodiscard]] const vulkan::Exports& api();

/// Asks for the log, whose lines take_log() then gives.
[[nodiscard]] const CommonInfo& logging_info();
[[nodiscard]] std::vector<std::string> take_log();

/// Whether exactly one line was logged since the last take_log(), and holds `text`.
[[nodiscard]] bool logged_once(std::string_view text);

using OwnedParameters = std::unique_ptr<Parameters, vulkan::DestroyParameters*>;
[[nodiscard]] OwnedParameters new_parameters();

class Host {
public:
    explicit Host(engine::Backend backend = engine::Backend::fp32);
    ~Host();
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;

    [[nodiscard]] const test::Gpu& gpu() const { return gpu_; }
    [[nodiscard]] VkDevice device() const { return gpu_.borrowed().device; }
    [[nodiscard]] Result init() const;
    [[nodiscard]] OwnedParameters capabilities() const;

private:
    test::Gpu gpu_;
    vulkan::Shutdown1* shutdown_ = api().Shutdown1;
};

}  // namespace d4r::ngx
