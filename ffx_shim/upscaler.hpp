// An upscaling context.
#pragma once

#include <atomic>

#include "ffx/api.hpp"
#include "runtime/context.hpp"
#include "runtime/guard.hpp"

namespace d4r::ffx {

using Failure = runtime::Refusal<Result>;

[[nodiscard]] Failure unknown_descriptor(const Header& header);

/// Who hears of warnings and errors.
struct Listener {
    std::atomic<Message> message = nullptr;
    std::atomic<uint32_t> level = 2;
};

class Upscaler {
public:
    /// Keeps nothing of the descriptor or its links. Throws Fault::unsupported_device for a device that d4r cannot
    /// serve.
    explicit Upscaler(Create& create);

    void dispatch(Header& descriptor);

    [[nodiscard]] runtime::Context& context() { return context_; }

    Listener listener;

private:
    Upscaler(Create& create, runtime::Lease lease);
    void upscale(const Upscale& given);
    void make_mask(const MakeMask& given);

    runtime::Api api_;
    runtime::Context context_;
};

}  // namespace d4r::ffx
