// One view of a small game: it draws a moving, jittered scene and has it upscaled through the exports.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "tests/ngx_shim/host.hpp"

namespace d4r::ngx {

using Texel = std::array<float, 4>;
using Picture = std::vector<Texel>;

/// An RGBA32F image whose region of interest starts at `origin`, with a margin of `padding` around it.
class Texture {
public:
    static constexpr Texel padding{77, 77, 77, 77};

    Texture(const test::Gpu& gpu, VkExtent2D region, VkOffset2D origin, bool writable);

    /// Texels beyond `size` hold the padding too.
    void fill(VkExtent2D size, const std::function<Texel(float x, float y)>& texel_at_centre) const;
    /// The region; `outside` gets the rest.
    [[nodiscard]] Picture read(Picture* outside = nullptr) const;

    vulkan::Resource resource;

private:
    [[nodiscard]] std::span<Texel> staged() const;
    [[nodiscard]] VkBufferImageCopy whole() const;

    const test::Gpu& gpu_;
    VkExtent2D region_;
    VkOffset2D origin_;
    engine::vk::Image image_;
    engine::vk::Buffer staging_;
};

/// How a game presents the scene. Its drawing follows the flags.
struct Habits {
    VkExtent2D render{40, 24};
    VkExtent2D output{80, 48};
    uint32_t flags = create_flag::hdr | create_flag::motion_at_render_size;
    VkOffset2D colour_origin{}, depth_origin{}, motion_origin{}, output_origin{};
    std::array<float, 2> motion_scale{1, 1};
    float brightness = 1;
    float exposure = 1;
};

class Game {
public:
    Game(const Host& host, const Habits& habits = {});
    ~Game();
    Game(const Game&) = delete;
    Game& operator=(const Game&) = delete;

    /// May be changed between the calls below.
    [[nodiscard]] Parameters& parameters() const { return *parameters_; }
    [[nodiscard]] Handle* handle() const { return handle_; }

    Result create();
    /// Fills the inputs and sets the next frame's parameters.
    void draw(VkExtent2D render);
    void draw() { draw(habits_.render); }
    /// Records, submits and waits.
    Result evaluate() const;
    /// Creates if need be, and gives the last of so many frames.
    Picture play(int frames = 16);

    /// What the output of the frame drawn last should show.
    [[nodiscard]] Picture truth() const;

    Texture colour, depth, motion, exposure, output;

private:
    const Host& host_;
    Habits habits_;
    OwnedParameters parameters_ = new_parameters();
    Handle* handle_ = nullptr;
    int frame_ = -1;
};

/// A difference from the truth that shows the scene was drawn in the right place, not that it was drawn well. The
/// disc's hard edge costs most of it, and flat grey would be about 0.16 away.
inline constexpr double faithful = 0.06;

/// Root mean square over RGB, with `a` first divided by `scale`.
[[nodiscard]] double difference(const Picture& a, const Picture& b, float scale = 1);

}  // namespace d4r::ngx
