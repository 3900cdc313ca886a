// A game's process: the library, a device, and the ABI between them. Failures throw Error.
#pragma once

#include "tools/client/abi.hpp"

namespace d4r::client {

class Library;
class Ngx;
class VulkanDevice;

struct HostOptions {
    DeviceOptions device;
    Front front = Front::ngx;
    std::string library;  ///< a UTF-8 path; empty: find_library()
    bool echo_log = false;
    bool initialise = true;  ///< else the ABI is the caller's to start and stop
};

/// Outlives all that is made on it.
class Host {
public:
    explicit Host(const HostOptions& options);
    ~Host();
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;

    [[nodiscard]] Device& device() const { return *device_; }
    [[nodiscard]] Abi& abi() const { return *abi_; }
    [[nodiscard]] Front front() const { return front_; }

    // For callers that make calls of their own.
    [[nodiscard]] const Library& library() const { return *library_; }
    // Only where that is the ABI, or the API.
    [[nodiscard]] Ngx& ngx() const;
    [[nodiscard]] VulkanDevice& vulkan() const;

private:
    std::unique_ptr<Library> library_;
    std::unique_ptr<Device> device_;
    std::unique_ptr<Abi> abi_;
    Front front_;
    bool shuts_down_;
};

}  // namespace d4r::client
