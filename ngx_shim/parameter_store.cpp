#include "ngx_shim/parameter_store.hpp"

#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "ngx/keys.hpp"
#include "ngx_shim/failure.hpp"
#include "runtime/immortal.hpp"

namespace d4r::ngx {
namespace {

using Value = std::variant<uint64_t, float, double, uint32_t, int32_t, void*>;

/// Old SDKs name a key by '#' and one byte.
constexpr std::pair<char, const char*> legacy_keys[] = {
    {0x01, key::available},     {0x10, key::size.x},         {0x11, key::size.y},
    {0x12, key::out_size.x},    {0x13, key::out_size.y},     {0x14, key::sharpness},
    {0x1e, key::colour},        {0x22, key::output},         {0x25, key::reset},
    {0x27, key::motion},        {0x2c, key::motion_scale.x}, {0x2d, key::motion_scale.y},
    {0x30, key::size_in_bytes}, {0x3d, key::depth},          {0x3e, key::optimal_settings_callback},
    {0x3f, key::quality},       {0x44, key::opt_level},      {0x45, key::is_dev_branch},
};

std::string_view canonical_key(const char* key) {
    const std::string_view text = required(key, "the key");
    if (text.size() != 2 || text[0] != '#') return text;
    for (const auto& [byte, name] : legacy_keys) {
        if (byte == text[1]) return name;
    }
    return text;
}

/// Numbers convert as in C, except that a real beyond an integer's range saturates. An address is also a u64.
template <typename To, typename From>
std::optional<To> convert(From value) {
    if constexpr (std::same_as<To, From>) {
        return value;
    } else if constexpr (std::is_pointer_v<To> || std::is_pointer_v<From>) {
        if constexpr (std::same_as<To, uint64_t> || std::same_as<From, uint64_t>) return reinterpret_cast<To>(value);
        return std::nullopt;
    } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
        using Limits = std::numeric_limits<To>;
        if (std::isnan(value)) return To{0};
        if (value <= static_cast<From>(Limits::min())) return Limits::min();
        if (value >= static_cast<From>(Limits::max())) return Limits::max();
        return static_cast<To>(value);
    } else {
        return static_cast<To>(value);
    }
}

class Store : public Parameters {
public:
    Store() : Parameters{&slots} {}

private:
    // These two are not guarded(): a host does not expect its log callback from them, unless they fail.
    template <typename T>
    static void set_slot(Parameters* self, const char* key, T value) noexcept try {
        auto& store = *static_cast<Store*>(self);
        const std::string_view name = canonical_key(key);
        const std::scoped_lock lock(store.mutex_);
        // Games set the same keys on every frame: looking first saves an allocation for each.
        if (const auto entry = store.values_.find(name); entry != store.values_.end()) {
            entry->second = value;
        } else {
            store.values_.emplace(name, value);
        }
    } catch (...) {
        runtime::report_current_exception(codes, "Parameter.Set");
    }

    /// An absent key is no error worth a log line: hosts probe for optional ones.
    template <typename T>
    static Result get_slot(const Parameters* self, const char* key, T* value) noexcept try {
        const auto& store = *static_cast<const Store*>(self);
        T& destination = *required(value, "the output argument");
        const std::string_view name = canonical_key(key);
        const std::scoped_lock lock(store.mutex_);
        const auto entry = store.values_.find(name);
        if (entry == store.values_.end()) return Result::unsupported_parameter;
        const std::optional<T> converted = std::visit([](auto stored) { return convert<T>(stored); }, entry->second);
        if (converted) destination = *converted;
        return converted ? Result::success : Result::unsupported_parameter;
    } catch (...) {
        return runtime::report_current_exception(codes, "Parameter.Get");
    }

    static void reset_slot(Parameters* self) {
        auto& store = *static_cast<Store*>(self);
        const std::scoped_lock lock(store.mutex_);
        store.values_.clear();
    }

    /// Each slot's own type picks the instance, so the order is that of ParameterTable on every platform.
    static constexpr ParameterTable slots{
        {set_slot, set_slot, set_slot, set_slot, set_slot, set_slot, set_slot, set_slot},
        {get_slot, get_slot, get_slot, get_slot, get_slot, get_slot, get_slot, get_slot},
        reset_slot,
    };

    mutable std::mutex mutex_;
    std::map<std::string, Value, std::less<>> values_;
};

/// Objects outlive Shutdown, since hosts destroy them in either order.
struct LiveStores {
    std::mutex mutex;
    std::map<const Parameters*, std::unique_ptr<Store>> stores;
};

}  // namespace

Parameters* allocate_parameters() {
    auto store = std::make_unique<Store>();
    Parameters* parameters = store.get();
    auto& live = runtime::immortal<LiveStores>();
    const std::scoped_lock lock(live.mutex);
    live.stores.emplace(parameters, std::move(store));
    return parameters;
}

void destroy_parameters(Parameters* parameters) {
    auto& live = runtime::immortal<LiveStores>();
    const std::scoped_lock lock(live.mutex);
    if (live.stores.erase(parameters) == 0) {
        throw Failure(Result::invalid_parameter,
                      "this parameter object was not allocated here, or is already destroyed");
    }
}

Parameters& shared_parameters() {
    return runtime::immortal<Store>();
}

}  // namespace d4r::ngx
