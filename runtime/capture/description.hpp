// A call's bytes, less its texels.
#pragma once

#include <string_view>

#include "runtime/capture/call.hpp"

namespace d4r::runtime::capture {

/// What a capture starts with.
[[nodiscard]] std::string file_header();

/// With its length in front. Text is cut to max_text_bytes.
[[nodiscard]] std::string describe(const Call& call);

/// An outline has no named values, which take nearly all of a call's time and memory.
enum class Detail : uint8_t { outline, whole };

/// Takes the bytes after the length, in a file of this format version. Throws FormatError.
[[nodiscard]] Call parse_description(std::string_view bytes, uint32_t version, Detail detail = Detail::whole);

/// Throws FormatError for an image that a capture cannot hold.
void check_image(const Image& image);

}  // namespace d4r::runtime::capture
