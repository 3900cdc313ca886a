#include "tools/client/game.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tools/client/error.hpp"
#include "tools/client/library.hpp"
#include "ngx/keys.hpp"

namespace d4r::client {
namespace {

constexpr Format output_format = Format::rgba16f;

template <typename T>
void set_pair(ngx::Parameters& parameters, ngx::key::Pair keys, T x, T y) {
    parameters.set(keys.x, x);
    parameters.set(keys.y, y);
}

/// The mode that a player would have picked to get these sizes.
ngx::Quality nearest_quality(Size render, Size output) {
    struct Mode {
        ngx::Quality quality;
        double ratio;
    };
    constexpr std::array<Mode, 5> modes{{{ngx::Quality::dlaa, 1},
                                         {ngx::Quality::quality, 1.5},
                                         {ngx::Quality::balanced, 1.724},
                                         {ngx::Quality::performance, 2},
                                         {ngx::Quality::ultra_performance, 3}}};
    const double ratio = static_cast<double>(output.width) / render.width;
    return std::ranges::min(modes, {}, [&](const Mode& mode) { return std::abs(mode.ratio - ratio); }).quality;
}

int32_t create_flags(const GameDesc& desc) {
    return static_cast<int32_t>(ngx::create_flag::motion_at_render_size | (desc.hdr ? ngx::create_flag::hdr : 0) |
                                (desc.depth_inverted ? ngx::create_flag::depth_inverted : 0) |
                                (desc.auto_exposure ? ngx::create_flag::auto_exposure : 0));
}

}  // namespace

RenderTargets::RenderTargets(Host& host, Size size)
    : size(size),
      colour(host.create_texture({.size = size, .format = colour_format})),
      depth(host.create_texture({.size = size, .format = depth_format})),
      motion(host.create_texture({.size = size, .format = motion_format})) {}

void RenderTargets::upload(const Frame& frame) const {
    colour->upload(pack(frame.colour, colour_format));
    depth->upload(pack(frame.depth, depth_format));
    motion->upload(pack(frame.motion, motion_format));
}

Game::Game(Host& host, const GameDesc& desc)
    : host_(host), output_size_(desc.output), parameters_(host.create_parameters()) {
    check_sizes(desc.render, desc.output);
    if (parameters_->get<int32_t>(ngx::key::available).value_or(0) == 0) {
        throw Error(fmt::format("the library does not offer super resolution on {}", host.device_name()));
    }
    create_feature(desc);

    output_ = host.create_texture({.size = desc.output, .format = output_format, .role = TextureDesc::Role::output});
    parameters_->set(ngx::key::output, output_->resource());
    if (!desc.auto_exposure) {
        const Image one({1, 1}, 1, 1.0F);
        exposure_ = host.create_texture({.size = one.size(), .format = Format::r32f});
        exposure_->upload(pack(one, Format::r32f));
        parameters_->set(ngx::key::exposure, exposure_->resource());
    }
}

void Game::create_feature(const GameDesc& desc) {
    set_pair(*parameters_, ngx::key::size, desc.render.width, desc.render.height);
    set_pair(*parameters_, ngx::key::out_size, desc.output.width, desc.output.height);
    parameters_->set(ngx::key::quality, nearest_quality(desc.render, desc.output));
    parameters_->set(ngx::key::create_flags, create_flags(desc));
    parameters_->set(ngx::key::preset, desc.preset);
    parameters_->set(ngx::key::backend, desc.backend);
    if (!desc.model.empty()) parameters_->set(ngx::key::model, desc.model.c_str());
    feature_ = host_.create_feature(*parameters_);
    parameters_->set(ngx::key::model, nullptr);
    preset_ = parameters_->get<ngx::Preset>(ngx::key::chosen_preset).value_or(ngx::Preset::automatic);
    backend_ = parameters_->get<ngx::Backend>(ngx::key::chosen_backend).value_or(ngx::Backend::automatic);
}

void Game::bind(const RenderTargets& targets, Jitter jitter, bool reset) {
    parameters_->set(ngx::key::colour, targets.colour->resource());
    parameters_->set(ngx::key::depth, targets.depth->resource());
    parameters_->set(ngx::key::motion, targets.motion->resource());
    set_pair(*parameters_, ngx::key::render_size, targets.size.width, targets.size.height);
    set_pair(*parameters_, ngx::key::jitter, jitter[0], jitter[1]);
    parameters_->set(ngx::key::reset, static_cast<int32_t>(reset));
}

void Game::evaluate(const Frame& frame) {
    if (!targets_ || targets_->size != frame.colour.size()) {
        targets_ = std::make_unique<RenderTargets>(host_, frame.colour.size());
    }
    targets_->upload(frame);
    bind(*targets_, frame.jitter, frame.reset);
    host_.evaluate(*feature_, *parameters_);
}

Image Game::read_output() {
    return unpack(output_->download(), output_size_, output_format).slice(0, 3);
}

std::vector<std::string> Game::stage_names() const {
    const auto* names = parameters_->get_pointer<const char* const*>(ngx::key::stage_names);
    if (names == nullptr) return {};
    return {names, names + parameters_->get<uint32_t>(ngx::key::stage_count).value_or(0)};
}

uint64_t Game::memory_bytes() {
    const auto report = parameters_->get_pointer<ngx::ParameterCallback>(ngx::key::stats_callback);
    if (report == nullptr) throw Error("the library has no stats callback");
    check(report(parameters_.get()), "query the memory in use");
    return parameters_->get<uint64_t>(ngx::key::size_in_bytes).value_or(0);
}

}  // namespace d4r::client
