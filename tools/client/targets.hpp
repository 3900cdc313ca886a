// The textures that a game draws its frames into, laid out as that game likes. Failures throw Error.
#pragma once

#include "tools/client/abi.hpp"

namespace d4r::client {

/// A texture, and the values that it should hold. It starts full of junk.
class Canvas {
public:
    Canvas(Device& device, const TextureDesc& desc);

    [[nodiscard]] const Texture* texture() const { return texture_.get(); }
    /// Drops whatever does not fit. Channels that the image lacks get a value that no reader may use.
    void write(const Image& image, Origin origin = {});
    /// Throws if a texel outside this rectangle has changed.
    [[nodiscard]] Image read(Origin origin, Size size);

private:
    std::unique_ptr<Texture> texture_;
    Texels texels_;
};

/// Where a game keeps one of its images.
struct Slot {
    Format format{};  ///< none: it has no such image
    Origin origin{};
    Size size{};  ///< of the texture; by default just enough, for each frame
    Usage usage{};
    std::shared_ptr<Canvas> shared{};  ///< used instead of a texture of its own
};

struct Layout {
    Slot colour{formats::rgba16f}, depth{formats::r32f}, motion{formats::rg16f}, mask{}, exposure{formats::r32f};
    Slot output{formats::rgba16f};  ///< rests as storage, unless it is a target that says otherwise
};

class Targets {
public:
    Targets(Device& device, Size output, Layout layout = {});

    /// Uploads a frame, whose size may differ from the last one's.
    const FrameDesc& draw(const Frame& frame);
    /// What was drawn last. Before that, only the output and an exposure of 1.
    [[nodiscard]] const FrameDesc& frame() const { return frame_; }

    [[nodiscard]] Canvas& output() const { return *output_; }
    /// With all of its format's channels.
    [[nodiscard]] Image read_output() const { return output_->read(frame_.output.origin, output_size_); }

private:
    Region provide(const Slot& slot, std::shared_ptr<Canvas>& canvas, Size needed);
    Region write(const Slot& slot, std::shared_ptr<Canvas>& canvas, const Image& image);

    Device& device_;
    Size output_size_;
    Layout layout_;
    std::shared_ptr<Canvas> colour_, depth_, motion_, mask_, exposure_, output_;
    FrameDesc frame_;
};

}  // namespace d4r::client
