#pragma once

#include <span>
#include <string>

#include "tools/client/image.hpp"

namespace d4r::cli {

struct Panel {
    client::Image picture;  ///< display-encoded RGB
    std::string label;      ///< ASCII
};

/// Pictures of one size side by side, each with its label above it and its middle enlarged below it.
[[nodiscard]] client::Image compose_comparison(std::span<const Panel> panels);

}  // namespace d4r::cli
