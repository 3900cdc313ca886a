// The part of a game that is the same on every graphics API. Failures throw Error.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tools/client/frame.hpp"
#include "tools/client/host.hpp"

namespace d4r::client {

struct GameDesc {
    Size render;
    Size output;
    bool hdr = true;
    bool depth_inverted = true;
    bool auto_exposure = false;  ///< else the game gives an exposure texture that holds 1
    ngx::Preset preset = ngx::Preset::automatic;
    ngx::Backend backend = ngx::Backend::automatic;
    std::string model;  ///< the UTF-8 path of a model file; empty: the preset's own
};

/// What a game renders into.
struct RenderTargets {
    static constexpr Format colour_format = Format::rgba16f;
    static constexpr Format depth_format = Format::r32f;
    static constexpr Format motion_format = Format::rg16f;

    RenderTargets(Host& host, Size size);
    void upload(const Frame& frame) const;

    Size size;
    std::unique_ptr<Texture> colour, depth, motion;
};

/// One super-resolution feature with its output texture.
class Game {
public:
    Game(Host& host, const GameDesc& desc);

    /// Uploads and upscales a frame. Its size may differ from the last one's.
    void evaluate(const Frame& frame);
    /// RGB of the last frame, in the encoding of the input.
    [[nodiscard]] Image read_output();

    [[nodiscard]] ngx::Preset preset() const { return preset_; }
    [[nodiscard]] ngx::Backend backend() const { return backend_; }
    /// In the order of their timestamps.
    [[nodiscard]] std::vector<std::string> stage_names() const;
    /// What the library's stats callback reports, for all of its features.
    [[nodiscard]] uint64_t memory_bytes();

    // For callers that evaluate by themselves, or set further keys.
    void bind(const RenderTargets& targets, Jitter jitter, bool reset);
    [[nodiscard]] ngx::Parameters& parameters() { return *parameters_; }
    [[nodiscard]] const ngx::Handle& feature() const { return *feature_; }

private:
    void create_feature(const GameDesc& desc);

    Host& host_;
    Size output_size_;
    std::unique_ptr<RenderTargets> targets_;
    std::unique_ptr<Texture> output_, exposure_;
    OwnedParameters parameters_;
    OwnedFeature feature_;
    ngx::Preset preset_ = ngx::Preset::automatic;
    ngx::Backend backend_ = ngx::Backend::automatic;
};

}  // namespace d4r::client
