// A folder of frames with its sequence.json, as docs/formats.md describes it. Every failure is an Error that names the
// file.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tools/client/frame.hpp"

namespace d4r::client {

inline constexpr uint32_t sequence_version = 1;
inline constexpr uint64_t max_manifest_bytes = 4U << 20U;
inline constexpr size_t max_sequence_frames = 20'000;
inline constexpr std::array<std::string_view, 6> input_channels{"R", "G", "B", "Z", "motion.X", "motion.Y"};

struct SequenceFrame {
    std::filesystem::path input;
    std::optional<std::filesystem::path> reference;
    Jitter jitter{};
    bool reset = false;
};

struct Sequence {
    Size render;
    Size output;
    bool hdr = false;
    bool depth_inverted = false;
    std::vector<SequenceFrame> frames;
};

/// Reads the text of a sequence.json, and touches no file. File names are resolved against `folder`.
[[nodiscard]] Sequence parse_sequence(std::span<const uint8_t> text, const std::filesystem::path& folder);
/// `path` is the folder or its JSON file. Opens no image.
[[nodiscard]] Sequence open_sequence(const std::filesystem::path& path);

[[nodiscard]] Frame read_input(const Sequence& sequence, const SequenceFrame& frame);
/// Linear RGB, all finite.
[[nodiscard]] Image read_reference(const Sequence& sequence, const std::filesystem::path& path);

}  // namespace d4r::client
