#include "tests/support/player.hpp"

#include <cmath>

#include "tools/client/score.hpp"

namespace d4r::games {
namespace {

FeatureDesc describe(const Habits& habits, Size render, uint32_t flags) {
    const auto has = [&](uint32_t bit) { return (flags & bit) != 0; };
    return {.render = render,
            .output = habits.scene.output,
            .hdr = has(flag::hdr),
            .depth_inverted = has(flag::depth_inverted),
            .auto_exposure = has(flag::auto_exposure),
            .preset = habits.preset,
            .motion_at_render_size = has(flag::motion_at_render_size),
            .motion_jittered = has(flag::motion_jittered),
            .upscale_alpha = has(flag::upscale_alpha),
            .has_output_origin = habits.output.origin != Origin{}};
}

}  // namespace

FeatureDesc Habits::feature() const {
    return describe(*this, render, flags ^ wrong_flags);
}

Frame Habits::shoot(int frame, std::optional<Size> size) const {
    Frame shot = scene.shoot(frame, describe(*this, size.value_or(render), flags));
    const std::span vectors = shot.motion.values();
    for (size_t index = 0; index < vectors.size(); ++index) vectors[index] /= motion_scale[index % 2];
    shot.values.motion_scale = motion_scale;
    return shot;
}

Player::Player(const Rig& rig, const Habits& habits)
    : rig_(rig),
      device_(rig.device()),
      habits_(habits),
      targets_(device_, habits.scene.output, habits.layout()),
      feature_(rig.front() == Front::ngx ? std::make_unique<NgxFeature>(rig.ngx(), habits.feature())
                                         : rig.abi().prepare(habits.feature())) {
    if (!habits.by_hand) REQUIRE(create() == Result::success);
}

// NOLINTNEXTLINE(bugprone-exception-escape): a device that cannot submit ends the run
Player::~Player() {
    device_.finish();  // whatever was recorded names our textures
    if (!habits_.by_hand) release();
}

Result Player::create() {
    Result result{};
    device_.run([&](void* commands) { result = as_result(rig_.front(), feature_->attempt_create(commands)); });
    return result;
}

void Player::draw(int frame, const Change& change) {
    Frame shot = habits_.shoot(frame);
    if (change) change(shot, frame);
    feature_->bind(targets_.draw(shot));
    last_frame_ = frame;
}

void Player::rebind(const std::function<void(FrameDesc&)>& change) {
    FrameDesc frame = targets_.frame();
    change(frame);
    feature_->bind(frame);
}

Result Player::record() const {
    Result result{};
    device_.record([&](void* commands) { result = record(commands); });
    return result;
}

Result Player::evaluate() const {
    const Result result = record();
    device_.finish();
    return result;
}

Image Player::picture() const {
    device_.finish();
    return targets_.read_output();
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

Image Player::advance(int frames, const Change& change) {
    Image last;
    for (; frames > 0; --frames) last = show(last_frame_ + 1, change);
    return last;
}

void Player::release() {
    if (feature_->is_live()) CHECK_NOTHROW(feature_->release());
}

const Film& plain_film(const Rig& rig) {
    static const Film film = play(rig, {});
    return film;
}

double likeness(const Image& a, const Image& b) {
    return a.is_finite() && b.is_finite() ? psnr(a.slice(0, 3), b.slice(0, 3)) : 0;
}

double likeness(const Film& a, const Film& b) {
    double least = 100;
    for (size_t frame = 0; frame < a.size(); ++frame) least = std::min(least, likeness(a[frame], b.at(frame)));
    return least;
}

double quality(const Film& film, const BallScene& scene) {
    constexpr int half = clip_length / 2;
    double sum = 0;
    for (int frame = half; frame < clip_length; ++frame) sum += likeness(film.at(frame), scene.truth(frame));
    return sum / half;
}

double rounding_error(const Film& stored, const Film& exact, const Format& format) {
    const float limit = format.encoding == Format::Encoding::real ? INFINITY : 1;
    double largest = 0;
    for (size_t frame = 0; frame < exact.size(); ++frame) {
        if (!stored.at(frame).is_finite()) return INFINITY;
        const Image found = stored[frame].slice(0, 3);
        const Image expected = exact[frame].slice(0, 3);
        for (size_t index = 0; index < expected.values().size(); ++index) {
            const float value = std::min(expected.values()[index], limit);
            largest =
                std::max<double>(largest, std::abs(found.values()[index] - value) / format.step(index % 3, value));
        }
    }
    return largest;
}

double difference(const Image& a, const Image& b) {
    REQUIRE(a.size() == b.size());
    double sum = 0;
    for (uint32_t y = 0; y < a.size().height; ++y) {
        for (uint32_t x = 0; x < a.size().width; ++x) {
            for (uint32_t channel = 0; channel < 3; ++channel)
                sum += std::pow(a.at(x, y, channel) - b.at(x, y, channel), 2);
        }
    }
    return std::sqrt(sum / static_cast<double>(3 * a.size().pixels()));
}

}  // namespace d4r::games
