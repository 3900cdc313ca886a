// The five exports. Each call is d4r's own, or goes untouched to the game's original library.
#include <codecvt>
#include <locale>

#include "ffx_shim/original.hpp"
#include "ffx_shim/queries.hpp"
#include "runtime/handles.hpp"
#include "runtime/log.hpp"

namespace d4r::ffx {
namespace {

using engine::Fault;
using runtime::required;
using runtime::Verbosity;
using Upscalers = runtime::Handles<Upscaler>;

Result result_of(Fault fault) {
    switch (fault) {
    case Fault::null_argument:
    case Fault::unknown_feature: return Result::null_parameter;
    case Fault::unsupported_device: return Result::no_provider;
    case Fault::out_of_memory: return Result::no_memory;
    default: return Result::runtime_error;
    }
}

const char* name_of(Result result) {
    constexpr std::array names{"OK", "Error", "UnknownDescriptor", "RuntimeError", "NoProvider", "Memory", "Parameter"};
    return names.at(static_cast<size_t>(result));
}

constexpr runtime::Codes<Result> codes{result_of, name_of, Result::no_memory, Result::error, Result::no_provider};

/// Hears the calls of contexts that have no listener of their own.
Listener general_listener;

void deliver_log(const Listener& own) noexcept {
    runtime::log::deliver([&](const runtime::log::Line& line) {
        const Listener& listener = own.message ? own : general_listener;
        const uint32_t kind = line.level == Verbosity::warning ? 1 : 0;
        const Message message = listener.message;
        if (!message || kind >= listener.level) return;
        std::wstring_convert<std::codecvt_utf8_utf16<wchar_t>> converter("", L"d4r: see d4r.log");
        message(kind, converter.from_bytes(line.text).c_str());
    });
}

void listen() noexcept {
    runtime::log::set_host({Verbosity::warning});
}

/// `body` gets the upscaler that `context` names, or null if it names none.
template <typename Body>
Result serve(const char* call, void* const* context, const Body& body) noexcept {
    std::shared_ptr<Upscaler> upscaler;
    const Result result = runtime::guarded(codes, Result::ok, call, [&] {
        if (context && *context) upscaler = Upscalers::find(*context);
        body(upscaler.get());
    });
    deliver_log(upscaler ? upscaler->listener : general_listener);
    return result;
}

/// The original library, if there is one and the call is its own. Without a context, the descriptor decides.
const Exports* foreign(void* const* context, Header* descriptor) noexcept {
    if (context && *context) return Upscalers::is_ours(*context) ? nullptr : original();
    if (!descriptor) return nullptr;
    const uint64_t subject =
        descriptor->type == type::versions ? as<AskVersions>(*descriptor).create_type : descriptor->type;
    return type::effect(subject) > type::create ? original() : nullptr;
}

/// The original would refuse to be held to a version that only we have listed.
Result create_in_original(const Exports& library, void** context, Header& descriptor, const void* allocator) {
    Header* before = &descriptor;
    const auto is_ours = [](Header& link) {
        return link.type == type::version_override && as<VersionOverride>(link).id == version_id;
    };
    while (before->next && !is_ours(*before->next)) before = before->next;
    Header* const held = before->next;
    if (held) before->next = held->next;
    const Result result = library.create(context, &descriptor, allocator);
    if (held) before->next = held;
    return result;
}

void configure(Upscaler* upscaler, Header& setting) {
    const auto take = [&](const auto& messages) {
        Listener& listener = upscaler ? upscaler->listener : general_listener;
        listener.message = messages.message;
        listener.level = messages.level;
        listen();
        runtime::log::restart();
    };
    if (setting.type == type::messages_old) return take(as<OldMessages>(setting));
    if (setting.type == type::messages) {
        if (type::effect(as<Messages>(setting).effect) <= type::create) take(as<Messages>(setting));
        return;
    }
    if (setting.type != type::key_value) throw unknown_descriptor(setting);
    required(upscaler, "the context");
    constexpr uint64_t last_key = 4;  // they tune FSR 3, and mean nothing to d4r
    if (as<KeyValue>(setting).key > last_key) {
        throw Failure(Result::runtime_error, "key " + std::to_string(as<KeyValue>(setting).key) + " is unknown");
    }
}

}  // namespace

D4R_PATCHABLE_EXPORT Result ffxCreateContext(void** context, Header* descriptor, const void* allocator) {
    if (context) *context = nullptr;
    const bool is_upscaler = descriptor && descriptor->type == type::create;
    if (context && descriptor && !is_upscaler && original()) return original()->create(context, descriptor, allocator);

    listen();
    runtime::log::restart_complaints();
    bool is_unserved = false;
    const Result result = runtime::guarded(codes, Result::ok, "ffxCreateContext", [&] {
        required(context, "the context's address");
        required(descriptor, "the descriptor");
        if (!is_upscaler)
            throw Failure(Result::no_provider, "d4r only upscales, and there is no original library for this effect");
        try {
            *context = Upscalers::add(std::make_shared<Upscaler>(as<Create>(*descriptor)));
        } catch (const engine::Error& error) {
            is_unserved = error.fault() == Fault::unsupported_device && original();
            if (!is_unserved) throw;
            runtime::log::warning(std::string(error.what()) + "; the game's own upscaler runs instead");
        }
    });
    deliver_log({is_upscaler ? as<Create>(*descriptor).message : nullptr});
    return is_unserved ? create_in_original(*original(), context, *descriptor, allocator) : result;
}

D4R_PATCHABLE_EXPORT Result ffxDestroyContext(void** context, const void* allocator) {
    if (const Exports* library = foreign(context, nullptr)) return library->destroy(context, allocator);
    Listener listener;
    const Result result = runtime::guarded(codes, Result::ok, "ffxDestroyContext", [&] {
        if (!*required(context, "the context's address")) return;
        const std::shared_ptr<Upscaler> upscaler = Upscalers::take(*context);
        listener.message = upscaler->listener.message.load();
        listener.level = upscaler->listener.level.load();
        *context = nullptr;
    });
    deliver_log(listener);
    return result;
}

D4R_PATCHABLE_EXPORT Result ffxConfigure(void** context, Header* descriptor) {
    const bool has_context = context && *context;
    if (const Exports* library = foreign(context, descriptor))
        return library->configure(has_context ? context : nullptr, descriptor);
    const Result result = serve("ffxConfigure", context, [&](Upscaler* upscaler) {
        configure(upscaler, *required(descriptor, "the descriptor"));
    });
    // What succeeds without a context is a listener, for the other effects too.
    if (result == Result::ok && !has_context && original()) original()->configure(nullptr, descriptor);
    return result;
}

D4R_PATCHABLE_EXPORT Result ffxQuery(void** context, Header* descriptor) {
    if (const Exports* library = foreign(context, descriptor))
        return library->query(context && *context ? context : nullptr, descriptor);
    return serve("ffxQuery", context,
                 [&](Upscaler* upscaler) { answer(upscaler, *required(descriptor, "the descriptor")); });
}

D4R_PATCHABLE_EXPORT Result ffxDispatch(void** context, Header* descriptor) {
    if (const Exports* library = foreign(context, nullptr)) return library->dispatch(context, descriptor);
    return serve("ffxDispatch", context, [&](Upscaler* upscaler) {
        required(upscaler, "the context")->dispatch(*required(descriptor, "the descriptor"));
    });
}

}  // namespace d4r::ffx
