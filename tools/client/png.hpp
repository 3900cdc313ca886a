#pragma once

#include <filesystem>

#include "tools/client/image.hpp"

namespace d4r::client {

/// Stores display-encoded values from 0 to 1 in 8 bits.
void write_png(const std::filesystem::path& path, const Image& image);

}  // namespace d4r::client
