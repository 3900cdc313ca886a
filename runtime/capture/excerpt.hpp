// Copies a part of a capture.
#pragma once

#include <functional>
#include <ostream>

#include "runtime/capture/reader.hpp"

namespace d4r::runtime::capture {

/// From 0, with both ends.
struct FrameRange {
    uint32_t first = 0;
    uint32_t last = max_frames;

    [[nodiscard]] bool contains(size_t frame) const { return frame >= first && frame <= last; }
};

/// In today's format, with the calls that lead up to those frames. `rewrite` gets each note's text.
void write_excerpt(Reader& capture, FrameRange frames, std::ostream& file,
                   const std::function<std::string(std::string)>& rewrite = std::identity());

}  // namespace d4r::runtime::capture
