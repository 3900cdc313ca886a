// A small D3D12 game whose textures and calls a test can vary.
#pragma once

#include <optional>

#include "tools/client/d3d12_host.hpp"
#include "tools/client/d3d12_texture.hpp"
#include "tools/client/game.hpp"

namespace d4r::test {

using client::D3D12Host;
using client::D3D12Texture;
using client::D3D12TextureDesc;

inline constexpr client::Size render_size{33, 21};
inline constexpr client::Size output_size{66, 42};

/// Sixteen frames of the moving, jittered street.
[[nodiscard]] const std::vector<client::Frame>& clip();

/// By default, the textures that NGX's guide asks for.
struct Setup {
    Setup();
    D3D12TextureDesc colour, depth, motion, output;
};

/// The textures that a frame is rendered into.
class Inputs {
public:
    Inputs(D3D12Host& host, const Setup& setup);
    void upload(const client::Frame& frame);

    D3D12Texture colour, depth, motion;

private:
    Setup setup_;
};

class Player {
public:
    explicit Player(D3D12Host& host, const Setup& setup = {});

    /// Uploads a frame into the player's own textures, and binds them.
    void prepare(const client::Frame& frame);
    void bind(Inputs& inputs, const client::Frame& frame);
    /// Records EvaluateFeature with what is bound.
    [[nodiscard]] ngx::Result evaluate(ID3D12GraphicsCommandList& list);
    /// The same in a list of its own, which then runs.
    [[nodiscard]] ngx::Result evaluate();
    /// Runs the whole clip, and gives its last picture.
    [[nodiscard]] client::Image play();
    [[nodiscard]] client::Image picture();

    [[nodiscard]] Inputs& inputs() { return inputs_; }
    [[nodiscard]] client::Game& game() { return *game_; }
    void release_feature() { game_.reset(); }

private:
    D3D12Host& host_;
    Inputs inputs_;
    D3D12Texture output_;
    std::optional<client::Game> game_;
};

/// What a default Player shows at the end of the clip. It is played once, on the first host that asks.
[[nodiscard]] const client::Image& plain_picture(D3D12Host& host);

/// The last error that the library logged, for a call that gave `result`.
[[nodiscard]] std::string logged_reason(ngx::Result result);

}  // namespace d4r::test
