// Plain orders and frames as a capture's named values, and back.
#pragma once

#include "runtime/capture/call.hpp"
#include "runtime/order.hpp"

namespace d4r::runtime::capture {

/// Of `in_force`, only what differs from `given` is kept.
[[nodiscard]] Call make_call(uint32_t feature, const Order& given, const Order& in_force);
[[nodiscard]] Call make_call(uint32_t feature, const interop::Frame& given, const interop::Frame& in_force);

// What was in force. A value that is missing, or of another type, is its default.
[[nodiscard]] Order order_of(const Call& call);
/// Without its resources.
[[nodiscard]] interop::Frame frame_of(const Call& call);

}  // namespace d4r::runtime::capture
