// Reads a host's parameter object into the runtime's plain values, the same on every graphics API.
#pragma once

#include "ngx/keys.hpp"
#include "ngx/parameters.hpp"
#include "runtime/runtime.hpp"

namespace d4r::ngx {

[[nodiscard]] uint32_t read_required(const Parameters& parameters, const char* key);

// These two fill what they are given as they go, so that a capture of a refusal has as much as was read.
void read_order(const Parameters& parameters, runtime::Order& order);
/// Each resource's handle is the pointer that the host gave, and its state is yet to be set.
void read_frame(const Parameters& parameters, interop::Frame& frame);

void write_choices(Parameters& parameters, const runtime::Created& created);

}  // namespace d4r::ngx
