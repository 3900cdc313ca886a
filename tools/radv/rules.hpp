// What every kernel must meet on a Radeon.
#pragma once

#include "tools/radv/kernel.hpp"

namespace d4r::radv {

/// The rules that one pipeline breaks, given what it compiles to without robustness and with it.
[[nodiscard]] std::vector<std::string> broken_rules(const Kernel& plain, const Kernel& robust);
/// Only the rule that holds for every GPU.
[[nodiscard]] std::vector<std::string> spills(const Kernel& plain, const Kernel& robust);

}  // namespace d4r::radv
