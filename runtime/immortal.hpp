#pragma once

namespace d4r::runtime {

/// The process's one T, never destroyed. At exit a game's other threads may still call us, and its Vulkan device may
/// be gone without a Shutdown, so a destructor could only crash.
template <typename T>
T& immortal() {
    static T* const instance = new T;
    return *instance;
}

}  // namespace d4r::runtime
