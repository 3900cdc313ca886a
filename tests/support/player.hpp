// One view of the test game, whose habits a test can vary, and ways to compare what comes out.
#pragma once

#include "tests/support/rig.hpp"
#include "tools/client/ball.hpp"
#include "tools/client/targets.hpp"

namespace d4r::games {

inline constexpr int clip_length = 16;
/// In dB: what is left when the same sums are rounded in another order.
inline constexpr double same_picture = 50;

struct Habits {
    BallScene scene;
    Size render{24, 16};  ///< at creation
    uint32_t flags = flag::hdr | flag::motion_at_render_size | flag::depth_inverted;
    uint32_t wrong_flags = 0;  ///< these are told the wrong way round
    Slot colour{formats::rgba32f}, depth{formats::r32f}, motion{formats::rg32f}, exposure{formats::r32f}, mask{};
    Slot output{formats::rgba32f};
    std::array<float, 2> motion_scale{1, 1};
    ngx::Preset preset = ngx::Preset::automatic;
    bool by_hand = false;  ///< the test calls create(), and may leave the handle stale

    [[nodiscard]] Layout layout() const { return {colour, depth, motion, mask, exposure, output}; }
    /// What the game tells the library.
    [[nodiscard]] FeatureDesc feature() const;
    /// What it draws, at the render size of creation or at another.
    [[nodiscard]] Frame shoot(int frame, std::optional<Size> size = {}) const;
};

/// The output of each frame.
using Film = std::vector<Image>;
/// Alters a frame just before it is handed over.
using Change = std::function<void(Frame& shot, int frame)>;

class Player {
public:
    explicit Player(const Rig& rig, const Habits& habits = {});
    ~Player();
    Player(const Player&) = delete;
    Player& operator=(const Player&) = delete;

    Result create();
    /// Fills the textures and sets the frame's keys, which the test may then change.
    void draw(int frame, const Change& change = {});
    /// Hands over the frame drawn last once more, but for this change.
    void rebind(const std::function<void(FrameDesc&)>& change);
    /// Into the test's own commands.
    [[nodiscard]] Result record(void* commands) const {
        return as_result(rig_.front(), feature_->attempt_frame(commands));
    }
    /// Into new commands, which wait for the device's finish().
    [[nodiscard]] Result record() const;
    /// Records and finishes.
    [[nodiscard]] Result evaluate() const;
    /// Finishes, and reads the output. Fails the test if a texel outside its region has changed.
    [[nodiscard]] Image picture() const;
    /// All of them, for a frame that must succeed.
    [[nodiscard]] Image show(int frame, const Change& change = {});
    /// The whole clip.
    [[nodiscard]] Film play(const Change& change = {});
    /// Shows so many frames after the one drawn last, and gives the last picture.
    Image advance(int frames, const Change& change = {});
    void release();

    /// What the frame drawn last should look like.
    [[nodiscard]] Image truth() const { return habits_.scene.truth(last_frame_); }
    template <typename Kind = NgxFeature>
    [[nodiscard]] Kind& feature() const {
        return dynamic_cast<Kind&>(*feature_);
    }
    [[nodiscard]] ngx::Parameters& parameters() const { return feature().parameters(); }
    [[nodiscard]] ngx::Handle* handle() const { return feature().handle(); }
    [[nodiscard]] const Targets& targets() const { return targets_; }

private:
    const Rig& rig_;
    Device& device_;
    Habits habits_;
    Targets targets_;
    std::unique_ptr<Feature> feature_;
    int last_frame_ = -1;
};

[[nodiscard]] inline Film play(const Rig& rig, const Habits& habits, const Change& change = {}) {
    return Player(rig, habits).play(change);
}
/// With the default habits. It is played once, on the first rig that asks.
[[nodiscard]] const Film& plain_film(const Rig& rig);

/// PSNR of the colour, in dB.
[[nodiscard]] double likeness(const Image& a, const Image& b);
/// That of the frame that differs most.
[[nodiscard]] double likeness(const Film& a, const Film& b);
/// The mean likeness to the truth over the second half of the clip, when the history has filled.
[[nodiscard]] double quality(const Film& film, const BallScene& scene = {});
/// The largest error in any colour value, in steps of `format`.
[[nodiscard]] double rounding_error(const Film& stored, const Film& exact, const Format& format);
/// Root mean square over the colour.
[[nodiscard]] double difference(const Image& a, const Image& b);

/// A difference from the truth that shows the scene was drawn in the right place, not that it was drawn well. The
/// ball's hard edge costs most of it, and flat grey would be about 0.16 away.
inline constexpr double faithful = 0.06;
/// A scene that a few frames can show that well.
inline constexpr BallScene smooth_scene{.detail = 0.25F};

}  // namespace d4r::games
