// The moving scene that the Windows tests play, and what it should come out as.
#pragma once

#include <filesystem>
#include <vector>

#include "tools/client/game.hpp"

namespace d4r::test {

inline constexpr client::Size render_size{36, 20};
inline constexpr client::Size output_size{72, 40};
inline const client::GameDesc plain_game{.render = render_size, .output = output_size};
inline constexpr double matching_db = 50;

[[nodiscard]] const std::vector<client::Frame>& clip();

/// PSNR of an upscaled last frame against that of a plain Vulkan game.
[[nodiscard]] double match_db(const client::Image& output);

/// One of the built DLLs.
[[nodiscard]] std::filesystem::path dll_path(const char* name);

/// A host on the core, with no optional feature enabled.
[[nodiscard]] client::HostOptions host_options(client::Api api, bool initialise_ngx = true);

/// A game's textures, for tests that make the NGX calls themselves.
struct Textures {
    explicit Textures(client::Host& host);
    [[nodiscard]] client::Image read_output() const;

    client::RenderTargets inputs;
    std::unique_ptr<client::Texture> exposure, output;
};

}  // namespace d4r::test
