// A game's process: the library, a device, and the ABI between them. Failures throw Error.
#pragma once

#include "tools/client/abi.hpp"

namespace d4r::client {

class Library;
class Ngx;
class VulkanDevice;

struct HostOptions {
    DeviceOptions device;
    std::string library;  ///< a UTF-8 path; empty: find_library()
    bool echo_log = false;
    bool initialise = true;  ///< else Init and Shutdown are the caller's to call
};

/// Outlives all that is made on it.
class Host {
public:
    explicit Host(const HostOptions& options);
    ~Host();
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;

    [[nodiscard]] Device& device() const { return *device_; }
    [[nodiscard]] Abi& abi() const;

    // For callers that make calls of their own.
    [[nodiscard]] const Library& library() const { return *library_; }
    [[nodiscard]] Ngx& ngx() const { return *ngx_; }
    /// Only where that is the API.
    [[nodiscard]] VulkanDevice& vulkan() const;

private:
    std::unique_ptr<Library> library_;
    std::unique_ptr<Device> device_;
    std::unique_ptr<Ngx> ngx_;
    bool shuts_down_;
};

}  // namespace d4r::client
