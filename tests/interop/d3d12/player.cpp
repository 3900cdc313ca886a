#include "player.hpp"

#include <cmath>

#include "tools/client/error.hpp"
#include "tools/client/scene.hpp"
#include "ngx/keys.hpp"

namespace d4r::test {
namespace {

using client::Format;

constexpr uint32_t clip_length = 16;

client::Texels pack_depth(const client::Image& depth, DXGI_FORMAT format) {
    if (format != DXGI_FORMAT_R24G8_TYPELESS && format != DXGI_FORMAT_D24_UNORM_S8_UINT) {
        return pack(depth, Format::r32f);
    }
    constexpr double largest_24_bit = (1 << 24) - 1;
    std::vector<uint32_t> words;
    for (const float value : depth.values()) words.push_back(std::lround(value * largest_24_bit));
    const auto bytes = std::as_bytes(std::span(words));
    return {bytes.begin(), bytes.end()};
}

}  // namespace

const std::vector<client::Frame>& clip() {
    static const auto frames = [] {
        std::vector<client::Frame> rendered;
        rendered.reserve(clip_length);
        for (uint32_t index = 0; index < clip_length; ++index) {
            rendered.push_back(client::render_scene({render_size, output_size}, index));
        }
        return rendered;
    }();
    return frames;
}

Setup::Setup()
    : colour(client::to_d3d12({render_size, Format::rgba16f})),
      depth(client::to_d3d12({render_size, Format::r32f})),
      motion(client::to_d3d12({render_size, Format::rg16f})),
      output(client::to_d3d12({output_size, Format::rgba16f, client::TextureDesc::Role::output})) {}

Inputs::Inputs(D3D12Host& host, const Setup& setup)
    : colour(host.device(), setup.colour),
      depth(host.device(), setup.depth),
      motion(host.device(), setup.motion),
      setup_(setup) {}

void Inputs::upload(const client::Frame& frame) {
    const bool wide_motion = setup_.motion.texel_bytes == texel_bytes(Format::rgba16f);
    colour.upload(pack(frame.colour, Format::rgba16f));
    depth.upload(pack_depth(frame.depth, setup_.depth.format));
    motion.upload(pack(frame.motion, wide_motion ? Format::rgba16f : Format::rg16f));
}

Player::Player(D3D12Host& host, const Setup& setup)
    : host_(host),
      inputs_(host, setup),
      output_(host.device(), setup.output),
      game_(std::in_place, host,
            client::GameDesc{.render = render_size, .output = output_size, .auto_exposure = true}) {}

void Player::prepare(const client::Frame& frame) {
    inputs_.upload(frame);
    bind(inputs_, frame);
}

void Player::bind(Inputs& inputs, const client::Frame& frame) {
    ngx::Parameters& parameters = game_->parameters();
    parameters.set(ngx::key::colour, inputs.colour.resource());
    parameters.set(ngx::key::depth, inputs.depth.resource());
    parameters.set(ngx::key::motion, inputs.motion.resource());
    parameters.set(ngx::key::output, output_.resource());
    parameters.set(ngx::key::jitter.x, frame.jitter[0]);
    parameters.set(ngx::key::jitter.y, frame.jitter[1]);
    parameters.set(ngx::key::reset, static_cast<int32_t>(frame.reset));
}

ngx::Result Player::evaluate(ID3D12GraphicsCommandList& list) {
    return host_.exports().EvaluateFeature(&list, &game_->feature(), &game_->parameters(), nullptr);
}

ngx::Result Player::evaluate() {
    ngx::Result result{};
    host_.device().run([&](ID3D12GraphicsCommandList& list) { result = evaluate(list); });
    return result;
}

client::Image Player::play() {
    for (const client::Frame& frame : clip()) {
        prepare(frame);
        client::check(evaluate(), "upscale a frame");
    }
    return picture();
}

client::Image Player::picture() {
    return client::unpack(output_.download(), output_size, Format::rgba16f).slice(0, 3);
}

const client::Image& plain_picture(D3D12Host& host) {
    static const client::Image picture = Player(host).play();
    return picture;
}

std::string logged_reason(ngx::Result result) {
    try {
        client::check(result, "call NGX");
    } catch (const client::Error& error) {
        return error.what();
    }
    return {};
}

}  // namespace d4r::test
