// A context, and the wrappers of the exports that make or name one.
#pragma once

#include <atomic>

#include "runtime/context.hpp"
#include "runtime/guard.hpp"
#include "runtime/handles.hpp"
#include "xess/api.hpp"

/// Declares an export from its entry in api.hpp, so a definition that strays from that does not compile.
#define D4R_XESS_DECLARE(name, ...) D4R_PATCHABLE_EXPORT Result xess##name(__VA_ARGS__);

namespace d4r::xess {

using Failure = runtime::Refusal<Result>;
using runtime::cleared;
using runtime::required;

struct Listener {
    std::atomic<LogCallback> callback = nullptr;
    std::atomic<int32_t> level = 0;
};

/// Its members are used under `mutex`.
struct Context {
    Context(runtime::Lease lease, void* host_device)
        : api(lease.key.api), device(host_device), upscaler(std::move(lease)) {}

    /// Throws unless it is a context of this API.
    Context& of(runtime::Api wanted);
    void initialise(const WideInit& given);
    /// Throws before that.
    [[nodiscard]] const WideInit& init() const;

    /// `read` turns an image that is given into a resource, without its name and origin.
    template <typename Image, typename Read>
    void execute(void* commands, const Execute<Image>* given, const Read& read) {
        const auto& [colour, motion, depth, exposure, mask, output, values] =
            *required(given, "the parameter structure");
        execute(commands, values,
                {read(colour, false), read(depth, false), read(motion, false), read(output, true),
                 read(exposure, false), read(mask, false)});
    }

    const runtime::Api api;
    void* const device;
    runtime::Context upscaler;
    std::shared_ptr<Listener> listener = std::make_shared<Listener>();

    std::mutex mutex;
    std::array<float, 2> jitter_scale{1, 1}, motion_scale{1, 1};
    float exposure_multiplier = 1;
    float mask_limit = 0.8F;
    bool has_legacy_ratios = false;
    bool has_built = false;  ///< since the last initialisation

private:
    using Resources = decltype(interop::Frame::resources);
    void execute(void* commands, const Values& values, const Resources& resources);

    std::optional<WideInit> init_;
    bool is_reset_due_ = false;
};

using Contexts = runtime::Handles<Context>;

extern const runtime::Codes<Result> codes;

/// `listener` may be null. It may call us back: hold no lock.
void deliver_log(const Listener* listener) noexcept;

template <typename Body>
Result serve(const char* call, const Body& body) noexcept {
    const Result result = runtime::guarded(codes, Result::success, call, body);
    deliver_log(nullptr);
    return result;
}

template <typename Body>
Result serve(const char* call, Handle handle, const Body& body) noexcept {
    std::shared_ptr<Listener> listener;
    const Result result = runtime::guarded(codes, Result::success, call, [&] {
        const std::shared_ptr<Context> context = Contexts::find(handle);
        listener = context->listener;
        const std::scoped_lock lock(context->mutex);
        body(*context);
    });
    deliver_log(listener.get());
    return result;
}

/// `lease` is called only for a device that is not null.
template <typename Lease>
Result create_context(const char* call, void* device, Handle* handle, const Lease& lease) noexcept {
    return serve(call, [&] {
        Handle& made = cleared(handle);
        required(device, "the device");
        made = Contexts::add(std::make_shared<Context>(lease(), device));
    });
}

/// For dumps and profiles. Clears `data`, unless that is null.
Result refuse_diagnostics(const char* call, Handle handle, void** data) noexcept;

}  // namespace d4r::xess
