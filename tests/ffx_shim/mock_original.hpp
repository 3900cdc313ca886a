// A stand-in for the library that a game came with.
#pragma once

#include "ffx/api.hpp"

namespace d4r::test {

/// What the last call was given. The export "seen" is one of these.
struct Seen {
    uint64_t type = 0;
    const void* context = nullptr;
    const void* allocator = nullptr;
    bool has_version = false;  ///< among a creation's links
};

/// A dispatch that calls back, as a swapchain does.
struct Present {
    ffx::Header header{0x30002};
    void (*callback)(void* user) = nullptr;
    void* user = nullptr;
};

}  // namespace d4r::test
