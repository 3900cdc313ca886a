#include "proxy/device_request.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <new>
#include <span>

namespace d4r::proxy {
namespace {

/// Reads memory that may not be there. It goes through a pipe, so the kernel gives an error where we would get a
/// signal.
class CarefulReader {
public:
    CarefulReader() {
        if (pipe2(ends_.data(), O_CLOEXEC | O_NONBLOCK) != 0) throw std::bad_alloc();
    }
    ~CarefulReader() { std::ranges::for_each(ends_, close); }
    CarefulReader(const CarefulReader&) = delete;
    CarefulReader& operator=(const CarefulReader&) = delete;

    /// Stops at the first page that cannot be read. The one that `from` is in can.
    void copy(const void* from, std::span<std::byte> to) const {
        constexpr size_t least_page = 4096;
        const auto start = reinterpret_cast<uintptr_t>(from);
        for (size_t done = 0; done < to.size();) {
            const size_t bytes = std::min(to.size() - done, least_page - (start + done) % least_page);
            // Not write(), in which a sanitizer would object to the surplus.
            if (syscall(SYS_write, ends_[1], start + done, bytes) < 0 && errno == EFAULT && done != 0) return;
            if (read(ends_[0], &to[done], bytes) != static_cast<ssize_t>(bytes)) throw std::bad_alloc();
            done += bytes;
        }
    }

private:
    std::array<int, 2> ends_{};
};

}  // namespace

DeviceRequest::DeviceRequest(const VkDeviceCreateInfo& original)
    : info_(original),
      extensions_(original.ppEnabledExtensionNames, original.ppEnabledExtensionNames + original.enabledExtensionCount) {
    const CarefulReader reader;
    const void** next = &info_.pNext;
    while (*next) {
        Structure& copy = structures_.emplace_back();
        reader.copy(*next, std::as_writable_bytes(std::span(&copy, 1)));
        *next = &copy;
        next = &copy.next;
    }
}

const VkDeviceCreateInfo& DeviceRequest::info() {
    info_.enabledExtensionCount = static_cast<uint32_t>(extensions_.size());
    info_.ppEnabledExtensionNames = extensions_.data();
    return info_;
}

std::byte* DeviceRequest::edit(VkStructureType type) {
    const auto found = std::ranges::find(structures_, type, &Structure::type);
    if (found != structures_.end()) return reinterpret_cast<std::byte*>(&*found);
    Structure& added = structures_.emplace_back(Structure{type, info_.pNext});
    info_.pNext = &added;
    return reinterpret_cast<std::byte*>(&added);
}

bool DeviceRequest::has_extension(std::string_view name) const {
    return std::ranges::any_of(extensions_, [&](const char* one) { return name == one; });
}

void DeviceRequest::add_extension(const char* name) {
    if (!has_extension(name)) extensions_.push_back(name);
}

void DeviceRequest::remove_extension(std::string_view name) {
    std::erase_if(extensions_, [&](const char* one) { return name == one; });
}

}  // namespace d4r::proxy
