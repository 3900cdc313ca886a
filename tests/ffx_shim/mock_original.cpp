#include "tests/ffx_shim/mock_original.hpp"

using d4r::ffx::Header;
using d4r::ffx::Result;

extern "C" {
#pragma GCC visibility push(default)

d4r::test::Seen seen;

// NOLINTBEGIN(readability-identifier-naming)
Result ffxCreateContext(void** context, Header* descriptor, const void* allocator) {
    seen = {descriptor->type, nullptr, allocator};
    for (const Header* link = descriptor; link; link = link->next)
        seen.has_version |= link->type == d4r::ffx::type::version_override;
    *context = &seen;
    return Result::ok;
}

Result ffxDestroyContext(void** context, const void* allocator) {
    seen = {0, *context, allocator};
    return Result::ok;
}

Result ffxConfigure(void** context, Header* descriptor) {
    seen = {descriptor->type, context ? *context : nullptr};
    return Result::ok;
}

Result ffxQuery(void** context, Header* descriptor) {
    seen = {descriptor->type, context ? *context : nullptr};
    if (descriptor->type == d4r::ffx::type::versions) *d4r::ffx::as<d4r::ffx::AskVersions>(*descriptor).count = 2;
    return Result::ok;
}

Result ffxDispatch(void** context, Header* descriptor) {
    seen = {descriptor->type, *context};
    if (descriptor->type == d4r::test::Present{}.header.type) {
        const auto& present = d4r::ffx::as<d4r::test::Present>(*descriptor);
        present.callback(present.user);
    }
    return Result::ok;
}
// NOLINTEND(readability-identifier-naming)

#pragma GCC visibility pop
}
