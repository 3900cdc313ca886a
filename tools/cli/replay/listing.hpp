// A capture's calls as text.
#pragma once

#include <string>

#include "runtime/capture/reader.hpp"

namespace d4r::cli {

/// A text note without its control characters, which a stranger's file could aim at the terminal. Empty if missing.
[[nodiscard]] std::string note_of(const runtime::capture::Call& call, const char* name);

/// Every call with all that it holds, on stdout.
void print_calls(const runtime::capture::Reader& capture);

}  // namespace d4r::cli
