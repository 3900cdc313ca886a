// A device with everything that d4r's layer would enable, and robustness off or as vkd3d-proton sets it.
#pragma once

#include "engine/base/context.hpp"

namespace d4r::radv {

class Device {
public:
    explicit Device(bool robust);
    ~Device();
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    [[nodiscard]] const engine::BorrowedDevice& borrowed() const { return borrowed_; }
    [[nodiscard]] bool has_matrices() const { return has_matrices_; }

private:
    engine::BorrowedDevice borrowed_;
    bool has_matrices_ = false;
};

}  // namespace d4r::radv
