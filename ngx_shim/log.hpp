// The library's log: a file in the user's state folder, and the host's callback. Nothing here throws.
#pragma once

#include <string_view>

#include "ngx/types.hpp"

namespace d4r::ngx::log {

/// Starts a session, in which a line is written only once. `info` may be null.
void attach_host(const CommonInfo* info) noexcept;
/// The host's callback may be unloaded after this.
void detach_host() noexcept;

// These call the host, which may call us back: hold no lock.
void error(std::string_view message) noexcept;
void warning(std::string_view message) noexcept;
void info(std::string_view message) noexcept;
void debug(std::string_view message) noexcept;

}  // namespace d4r::ngx::log
