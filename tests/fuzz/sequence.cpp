#include "tools/client/sequence.hpp"

#include <algorithm>
#include <cmath>

#include "tests/fuzz/targets.hpp"
#include "tools/client/error.hpp"

namespace d4r::fuzz {
namespace {

std::vector<Bytes> seeds() {
    const std::string_view text = R"({"version": 1, "render": [32, 18], "output": [64.0, 3.6e1], "hdr": true,
        "depth_inverted": false, /* a note */ "other": {"nested": [null, "\u00e9\ud83d\ude00"]},
        "frames": [{"input": "a.exr", "jitter": [0, 0], "reset": null},
                   {"input": "é/b.exr", "jitter": [0.25, -0.5], "reset": false, "reference": "r.exr"}]})";
    return {{text.begin(), text.end()}};
}

bool accepts(std::span<const uint8_t> bytes) {
    client::Sequence read;
    try {
        read = client::parse_sequence(bytes, "clip");
    } catch (const client::Error&) {
        return false;
    }
    client::check_sizes(read.render, read.output);
    expect(!read.frames.empty() && read.frames.front().reset, "a sequence starts with a reset");
    for (const client::SequenceFrame& frame : read.frames) {
        expect(std::ranges::all_of(frame.jitter, [](float offset) { return std::abs(offset) <= 0.5F; }),
               "jitter is within half a pixel");
    }
    return true;
}

}  // namespace

const Target sequence{"sequence", seeds, accepts};

}  // namespace d4r::fuzz
