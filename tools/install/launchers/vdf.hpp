// Valve's KeyValues text, for which no distribution has a C or C++ library.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace d4r::install {

/// Each value by its keys, in lower case and joined by '/'. Throws std::runtime_error with the fault.
[[nodiscard]] std::map<std::string, std::string> read_vdf(std::string_view text);

}  // namespace d4r::install
