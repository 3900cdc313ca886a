// NGX's parameter object: a C++ interface in NVIDIA's SDK, spelt out here as a table so that any compiler fits it.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "ngx/types.hpp"

namespace d4r::ngx {

struct Parameters;

template <typename T>
using Setter = void (*)(Parameters*, const char* key, T value);
template <typename T>
using Getter = Result (*)(const Parameters*, const char* key, T* value);

/// One group of overloaded virtual functions. Windows games are built by MSVC, which lays a group out backwards.
template <template <typename> typename Slot>
struct Overloads {
#ifdef _WIN32
    Slot<void*> pointer, d3d12, d3d11;
    Slot<int32_t> i32;
    Slot<uint32_t> u32;
    Slot<double> f64;
    Slot<float> f32;
    Slot<uint64_t> u64;
#else
    Slot<uint64_t> u64;
    Slot<float> f32;
    Slot<double> f64;
    Slot<uint32_t> u32;
    Slot<int32_t> i32;
    Slot<void*> d3d11, d3d12, pointer;
#endif

    template <typename T>
    [[nodiscard]] Slot<T> of() const {
        if constexpr (std::same_as<T, uint64_t>) return u64;
        if constexpr (std::same_as<T, float>) return f32;
        if constexpr (std::same_as<T, double>) return f64;
        if constexpr (std::same_as<T, uint32_t>) return u32;
        if constexpr (std::same_as<T, int32_t>) return i32;
        if constexpr (std::same_as<T, void*>) return pointer;
    }
};

struct ParameterTable {
    Overloads<Setter> set;
    Overloads<Getter> get;
    void (*reset)(Parameters*);
};
static_assert(sizeof(ParameterTable) == 17 * sizeof(void*));

/// The start of every parameter object, whoever made it. Values are u64, float, double, u32, i32, enums and pointers.
struct Parameters {
    const ParameterTable* table;

    template <typename T>
    void set(const char* key, T value) {
        if constexpr (std::is_enum_v<T>) {
            set(key, static_cast<std::underlying_type_t<T>>(value));
        } else if constexpr (std::is_null_pointer_v<T>) {
            table->set.pointer(this, key, nullptr);
        } else if constexpr (std::is_pointer_v<T>) {
            table->set.pointer(this, key, const_cast<void*>(reinterpret_cast<const void*>(value)));
        } else {
            table->set.of<T>()(this, key, value);
        }
    }

    template <typename T>
    [[nodiscard]] std::optional<T> get(const char* key) const {
        if constexpr (std::is_enum_v<T>) {
            const auto number = get<std::underlying_type_t<T>>(key);
            return number ? std::optional(static_cast<T>(*number)) : std::nullopt;
        } else {
            T value{};
            return table->get.of<T>()(this, key, &value) == Result::success ? std::optional(value) : std::nullopt;
        }
    }

    /// P is a pointer to data or to a function. Null when the key is absent.
    template <typename P>
    [[nodiscard]] P get_pointer(const char* key) const {
        return reinterpret_cast<P>(get<void*>(key).value_or(nullptr));
    }

    void reset() { table->reset(this); }
};

/// The type of key::optimal_settings_callback and key::stats_callback.
using ParameterCallback = Result (*)(Parameters*);

}  // namespace d4r::ngx
