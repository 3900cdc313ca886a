// Preloaded into d4r: kills it just before its Nth change to the disk, where N is KILL_AT_STEP.
#include <dlfcn.h>
#include <sys/types.h>

#include <cstdlib>

// <csignal> would also declare the functions below, with other exception specifications.
extern "C" int raise(int signal) noexcept;

namespace {

void count_step() {
    constexpr int kill_signal = 9;
    static long left = std::strtol(std::getenv("KILL_AT_STEP"), nullptr, 10);
    if (--left == 0) raise(kill_signal);
}

template <typename... Arguments>
ssize_t step(const char* name, Arguments... arguments) {
    count_step();
    return reinterpret_cast<ssize_t (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {
ssize_t write(int file, const void* bytes, size_t count) {
    return step("write", file, bytes, count);
}
int rename(const char* from, const char* to) {
    return static_cast<int>(step("rename", from, to));
}
int unlink(const char* path) {
    return static_cast<int>(step("unlink", path));
}
int mkdir(const char* path, mode_t mode) {
    return static_cast<int>(step("mkdir", path, mode));
}
int rmdir(const char* path) {
    return static_cast<int>(step("rmdir", path));
}
// Killing a process loses nothing that it wrote, so there is no need to wait for the disk.
int fsync(int /*file*/) {
    return 0;
}
}
#pragma GCC visibility pop
