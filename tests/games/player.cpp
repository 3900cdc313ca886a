#include "player.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tools/client/score.hpp"

namespace d4r::games {
namespace {

void set_pair(ngx::Parameters& parameters, key::Pair keys, auto x, auto y) {
    parameters.set(keys.x, x);
    parameters.set(keys.y, y);
}

/// Calls `visit` with the offset of each row of a rectangle in its own texels and in the texture's, and its length.
void for_each_row(const TextureDesc& texture, Origin origin, Size size, const auto& visit) {
    const size_t bytes = texture.format->bytes;
    const size_t length = std::min(size.width, texture.size.width - origin[0]) * bytes;
    for (size_t y = 0; y < std::min(size.height, texture.size.height - origin[1]); ++y) {
        visit(y * size.width * bytes, ((origin[1] + y) * texture.size.width + origin[0]) * bytes, length);
    }
}

}  // namespace

Canvas::Canvas(Rig& rig, const TextureDesc& desc) : desc_(desc), texture_(rig.texture(desc)) {
    Image junk(desc.size, 4);
    for (size_t index = 0; index < junk.values().size(); ++index) junk.values()[index] = (index * 7 % 11) / 10.0F;
    texels_ = encode(junk, *desc.format);
    texture_->upload(texels_);
}

void Canvas::write(const Image& image, Origin origin) {
    const Texels source = encode(image, *desc_.format);
    const Texels before = texels_;
    for_each_row(desc_, origin, image.size(),
                 [&](size_t from, size_t to, size_t length) { std::copy_n(&source[from], length, &texels_[to]); });
    if (texels_ != before) texture_->upload(texels_);
}

Image Canvas::read(Origin origin, Size size) {
    const Texels found = texture_->download();
    for_each_row(desc_, origin, size,
                 [&](size_t, size_t at, size_t length) { std::copy_n(&found[at], length, &texels_[at]); });
    const bool the_rest_kept_its_bits = found == texels_;
    REQUIRE(the_rest_kept_its_bits);
    return cropped(decode(found, desc_.size, *desc_.format), origin, size);
}

Player::Player(Rig& rig, const Habits& habits) : rig_(rig), habits_(habits), parameters_(rig.capabilities()) {
    const Size render = habits.render;
    const Size output = habits.scene.output;
    set_pair(*parameters_, key::size, render.width, render.height);
    set_pair(*parameters_, key::out_size, output.width, output.height);
    parameters_->set(key::create_flags, habits.flags ^ habits.wrong_flags);
    parameters_->set(key::enable_output_subrects, habits.output.origin != Origin{} ? 1 : 0);

    const bool small_motion = (habits.flags & flag::motion_at_render_size) != 0;
    attach(habits_.colour, render, key::colour, key::colour_base);
    attach(habits_.depth, render, key::depth, key::depth_base);
    attach(habits_.motion, small_motion ? render : output, key::motion, key::motion_base);
    attach(habits_.exposure, {1, 1}, key::exposure, std::nullopt);
    attach(habits_.mask, render, key::bias_current, key::bias_current_base);
    attach(habits_.output, output, key::output, key::output_base);

    rig.record([&](void* commands) {
        REQUIRE(rig.create(commands, ngx::Feature::super_sampling, *parameters_, feature_) == Result::success);
    });
}

// NOLINTNEXTLINE(bugprone-exception-escape): a device that cannot submit ends the run
Player::~Player() {
    rig_.finish();  // whatever was recorded names our textures
    release();
}

void Player::attach(Slot& slot, Size needed, const char* key, std::optional<key::Pair> base) {
    if (!slot.shared && slot.format.empty()) return;
    if (!slot.shared) {
        const bool is_output = &slot == &habits_.output;
        const Size tight{slot.origin[0] + needed.width, slot.origin[1] + needed.height};
        slot.shared = std::make_shared<Canvas>(rig_, TextureDesc{.format = &find_format(slot.format),
                                                                 .size = slot.size == Size{} ? tight : slot.size,
                                                                 .is_output = is_output,
                                                                 .writable = is_output && slot.writable,
                                                                 .has_siblings = slot.has_siblings,
                                                                 .views_stencil = slot.views_stencil});
    }
    parameters_->set(key, slot.shared->resource());
    if (base) set_pair(*parameters_, *base, slot.origin[0], slot.origin[1]);
}

void Player::draw(int frame, const Change& change) {
    Shot shot = habits_.scene.shoot(frame, habits_.render, habits_.flags);
    const std::span motion = shot.motion.values();
    for (size_t index = 0; index < motion.size(); ++index) motion[index] /= habits_.motion_scale[index % 2];
    set_pair(*parameters_, key::motion_scale, habits_.motion_scale[0], habits_.motion_scale[1]);
    if (change) change(shot, *parameters_, frame);

    set_pair(*parameters_, key::jitter, shot.jitter[0], shot.jitter[1]);
    set_pair(*parameters_, key::render_size, shot.colour.size().width, shot.colour.size().height);
    const auto write = [](const Slot& slot, const Image& image) {
        if (slot.shared) slot.shared->write(image, slot.origin);
    };
    write(habits_.colour, shot.colour);
    write(habits_.depth, shot.depth);
    write(habits_.motion, shot.motion);
    write(habits_.exposure, shot.exposure);
    write(habits_.mask, shot.mask);
}

Result Player::record() {
    Result result{};
    rig_.record([&](void* commands) { result = rig_.evaluate(commands, feature_, *parameters_); });
    return result;
}

Image Player::picture() {
    rig_.finish();
    return output().read(habits_.output.origin, habits_.scene.output);
}

Image Player::show(int frame, const Change& change) {
    draw(frame, change);
    REQUIRE(record() == Result::success);
    return picture();
}

Film Player::play(const Change& change) {
    Film film(clip_length);
    for (int frame = 0; frame < clip_length; ++frame) film[frame] = show(frame, change);
    return film;
}

void Player::release() {
    if (feature_) CHECK(rig_.release(std::exchange(feature_, nullptr)) == Result::success);
}

const Film& plain_film(Rig& rig) {
    static const Film film = play(rig, {});
    return film;
}

Image scaled(Image image, float factor) {
    for (float& value : image.values()) value *= factor;
    return image;
}

Image cropped(const Image& image, Origin origin, Size size) {
    Image part(size, image.channels());
    for (uint32_t y = 0; y < size.height; ++y) {
        for (uint32_t index = 0; index < size.width * image.channels(); ++index) {
            part.at(0, y, index) = image.at(origin[0], origin[1] + y, index);
        }
    }
    return part;
}

double likeness(const Image& a, const Image& b) {
    return a.is_finite() && b.is_finite() ? client::psnr(a.slice(0, 3), b.slice(0, 3)) : 0;
}

double likeness(const Film& a, const Film& b) {
    double least = 100;
    for (size_t frame = 0; frame < a.size(); ++frame) least = std::min(least, likeness(a[frame], b.at(frame)));
    return least;
}

double quality(const Film& film, const Scene& scene) {
    constexpr int half = clip_length / 2;
    double sum = 0;
    for (int frame = half; frame < clip_length; ++frame) sum += likeness(film.at(frame), scene.truth(frame));
    return sum / half;
}

double rounding_error(const Film& stored, const Film& exact, std::string_view format) {
    const Format& found = find_format(format);
    const float limit = found.encoding == Format::Encoding::real ? INFINITY : 1;
    double largest = 0;
    for (size_t frame = 0; frame < exact.size(); ++frame) {
        if (!stored.at(frame).is_finite()) return INFINITY;
        for (size_t index = 0; index < exact[frame].values().size(); ++index) {
            if (index % 4 == 3) continue;
            const float value = std::min(exact[frame].values()[index], limit);
            largest = std::max<double>(largest,
                                       std::abs(stored[frame].values()[index] - value) / step(found, index % 4, value));
        }
    }
    return largest;
}

}  // namespace d4r::games
