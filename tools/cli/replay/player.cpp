#include "replay/player.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ngx_shim/numbers.hpp"
#include "replay/listing.hpp"
#include "runtime/capture/texel_layout.hpp"
#include "runtime/capture/values.hpp"
#include "runtime/settings/keys.hpp"
#include "tools/client/error.hpp"

namespace d4r::cli {
namespace {

using namespace runtime::capture;
namespace key = ngx::key;

/// Each holds GPU memory that a few bytes of a file can ask for.
constexpr size_t max_live_features = 16;

void set_values(ngx::Parameters& parameters, const interop::Frame& frame) {
    client::set_pair(parameters, key::render_size, frame.render.width, frame.render.height);
    client::set_pair(parameters, key::jitter, frame.jitter[0], frame.jitter[1]);
    client::set_pair(parameters, key::motion_scale, frame.motion_scale[0], frame.motion_scale[1]);
    parameters.set(key::pre_exposure, frame.pre_exposure);
    parameters.set(key::exposure_scale, frame.exposure_scale);
    client::set_pair(parameters, key::output_size, frame.output_size.width, frame.output_size.height);
    parameters.set(key::fixed_exposure, frame.fixed_exposure);
    parameters.set(key::mask_limit, frame.mask_limit);
    parameters.set(key::without_depth, 1U);
    parameters.set(key::reset, uint32_t{frame.reset});
    parameters.set(key::sharpening, frame.sharpness);
    parameters.set(key::debug_view, static_cast<uint32_t>(frame.view));
}

/// Calls `copy` with the offsets of each row of the region, in the texture and in the region, and its length.
template <typename Copy>
void for_each_row(const Image& image, const Copy& copy) {
    const size_t texel = texel_layout(image.format)->bytes;
    const size_t row = image.size.width * texel;
    for (size_t y = 0; y < image.size.height; ++y) {
        copy(((image.origin.y + y) * image.texture.width + image.origin.x) * texel, y * row, row);
    }
}

Texels padded(const Image& image, const Texels& region) {
    Texels texture(texel_layout(image.format)->bytes_of(image.texture));
    for_each_row(image, [&](size_t in_texture, size_t in_region, size_t bytes) {
        std::copy_n(&region[in_region], bytes, &texture[in_texture]);
    });
    return texture;
}

Texels cropped(const Image& image, const Texels& texture) {
    Texels region(texel_layout(image.format)->bytes_of(image.size));
    for_each_row(image, [&](size_t in_texture, size_t in_region, size_t bytes) {
        std::copy_n(&texture[in_texture], bytes, &region[in_region]);
    });
    return region;
}

}  // namespace

Player::Player(client::Host& host, Reader& capture, Choices choices)
    : host_(host), capture_(capture), choices_(std::move(choices)), unsubmitted_(host.vulkan()) {}

ngx::Backend Player::backend_for(ngx::Backend recorded) const {
    if (choices_.backend) return *choices_.backend;
    const uint32_t needs = recorded == ngx::Backend::coopmat ? ngx::device_feature::all
                           : recorded == ngx::Backend::fp16  ? ngx::device_feature::shader_float16
                                                             : 0;
    if ((host_.vulkan().enabled_features() & needs) == needs) return recorded;
    fmt::print(stderr, "It was recorded with backend {}, which this device cannot run\n", name(recorded));
    return ngx::Backend::automatic;
}

const Player::Feature& Player::create(const Call& call) {
    release(call);
    if (features_.size() == max_live_features) {
        throw FormatError(fmt::format("is past the limit of {} features at a time", max_live_features));
    }
    auto created = std::make_unique<client::NgxFeature>(host_.ngx());
    ngx::Parameters* const parameters = &created->parameters();
    const runtime::Order order = order_of(call);
    client::set_pair(*parameters, key::size, order.render.width, order.render.height);
    client::set_pair(*parameters, key::out_size, order.output.width, order.output.height);
    parameters->set(key::create_flags, order.flags);
    parameters->set(key::ignore_settings, uint32_t{choices_.settings.empty()});
    parameters->set(key::device_features, host_.vulkan().enabled_features());
    // These two would go before a setting.
    const auto is_set = [&](std::string_view name) {
        return std::ranges::any_of(choices_.settings, [&](const std::string& setting) {
            return runtime::settings::read_assignment(setting).key->name == name;
        });
    };
    const bool is_preset_set = is_set("Preset") || is_set("Model");
    parameters->set(key::preset,
                    choices_.preset.value_or(is_preset_set ? ngx::Preset::automatic : ngx::from_plain(order.preset)));
    parameters->set(key::backend,
                    is_set("Backend") ? ngx::Backend::automatic : backend_for(ngx::from_plain(order.backend)));
    const std::string model = note_of(call, note::model);
    if (!choices_.model.empty()) {
        parameters->set(key::model, choices_.model.c_str());
        if (!choices_.preset && model.empty()) parameters->set(key::preset, ngx::Preset::automatic);  // the model's own
    } else if (!model.empty() && !choices_.preset) {
        fmt::print(stderr, "It was recorded with the model {}, which --model must name for the same result\n", model);
    }

    host_.device().run([&](void* commands) { created->create(commands); });
    const auto number = [&](const char* name) { return parameters->get<uint32_t>(name).value_or(0); };
    return features_[call.feature] = {.created = std::move(created),
                                      .preset = ngx::Preset{number(key::chosen_preset)},
                                      .backend = ngx::Backend{number(key::chosen_backend)},
                                      .output = {number(key::out_size.x), number(key::out_size.y)},
                                      .hdr = (number(key::create_flags) & ngx::create_flag::hdr) != 0};
}

const Player::Feature& Player::feature(const Call& call) const {
    const auto entry = features_.find(call.feature);
    if (entry == features_.end()) throw FormatError("is damaged: a frame is of a feature that does not exist");
    return entry->second;
}

client::Texture& Player::texture_for(const Image& image) {
    const client::TextureDesc desc{.size = {image.texture.width, image.texture.height},
                                   .format = {.vulkan = image.format, .bytes = texel_layout(image.format)->bytes},
                                   .usage = image.role == Role::output ? client::output_usage : client::Usage{}};
    std::unique_ptr<client::Texture>& texture = textures_[image.role];
    if (!texture || texture->desc().size != desc.size || texture->desc().format.vulkan != image.format) {
        texture.reset();
        texture = host_.device().create_texture(desc);
    }
    return *texture;
}

Texels Player::evaluate(size_t call_index) {
    const Call& call = capture_.calls()[call_index];
    const ngx::Handle* handle = feature(call).created->handle();
    client::NgxFeature keys(host_.ngx());  // each call starts from none
    ngx::Parameters* const parameters = &keys.parameters();
    set_values(*parameters, frame_of(call));
    for (const Image& image : call.images) {
        client::Texture& texture = texture_for(image);
        if (call.submitted && image.role != Role::output) {
            texture.upload(padded(image, capture_.texels(call_index, image.role)));
        }
        const auto& [resource, base] = ngx::resource_keys.at(static_cast<size_t>(image.role));
        keys.set_texture(resource, &texture);
        if (base) client::set_pair(*parameters, *base, image.origin.x, image.origin.y);
    }
    const auto record = [&](void* commands) {
        client::check(host_.ngx().evaluate_feature(commands, handle, *parameters), "upscale a frame");
    };
    if (!call.submitted) {
        unsubmitted_.record(record);
        unsubmitted_.drop();
        return {};
    }
    host_.device().run(record);
    const Image& output = *call.image(Role::output);
    return cropped(output, texture_for(output).download());
}

}  // namespace d4r::cli
