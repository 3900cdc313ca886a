// COM objects that fill only the slots they need. D3D12's interfaces are used in their C form, as tables.
#pragma once

#define CINTERFACE
// clang-format off: the first header makes the second define its interface ids
#include <initguid.h>
#include <d3d12.h>
// clang-format on

#include <array>
#include <atomic>
#include <bit>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

namespace d4r::test::vkd3d {

/// Ends the program, for a call that D3D12 forbids or that the double lacks.
[[noreturn]] void misuse(std::string_view what);
[[noreturn]] void unimplemented();

template <auto member>
struct Thunk;
template <typename Result, typename Class, typename... Arguments, Result (Class::*member)(Arguments...)>
struct Thunk<member> {
    template <typename Interface>
    static Result call(Interface* self, Arguments... arguments) {
        return (static_cast<Class*>(self)->*member)(arguments...);
    }
};

template <auto member, typename Slot>
void fill(Slot& slot) {
    slot = Thunk<member>::call;
}

/// `Self` has `static void fill_table(Table&)`, and may hide find_interface to offer more interfaces than its own.
template <typename Self, typename Interface, const IID& own_id>
class Object : public Interface {
public:
    using Table = std::remove_cvref_t<decltype(*Interface::lpVtbl)>;

    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;

    HRESULT query(REFIID id, void** found) {
        *found = static_cast<Self*>(this)->find_interface(id);
        if (!*found) return E_NOINTERFACE;
        add_reference();
        return S_OK;
    }
    void* find_interface(REFIID id) {
        return id == IID_IUnknown || id == own_id ? static_cast<Interface*>(this) : nullptr;
    }
    ULONG add_reference() { return ++references_; }
    ULONG release() {
        const ULONG left = --references_;
        if (left == 0) delete static_cast<Self*>(this);
        return left;
    }

    /// As D3D12's Create methods end.
    template <typename... Arguments>
    static HRESULT create(REFIID id, void** made, Arguments&&... arguments) {
        Self* const object = new Self(std::forward<Arguments>(arguments)...);
        const HRESULT result = object->query(id, made);
        object->release();
        return result;
    }

private:
    friend Self;

    Object() {
        static Table table = make_table();
        this->lpVtbl = &table;
    }

    static Table make_table() {
        std::array<void (*)(), sizeof(Table) / sizeof(void*)> slots{};
        slots.fill(unimplemented);
        auto table = std::bit_cast<Table>(slots);
        fill<&Object::query>(table.QueryInterface);
        fill<&Object::add_reference>(table.AddRef);
        fill<&Object::release>(table.Release);
        Self::fill_table(table);
        return table;
    }

    std::atomic<ULONG> references_ = 1;
};

struct Releaser {
    template <typename Interface>
    void operator()(Interface* object) const {
        object->lpVtbl->Release(object);
    }
};

template <typename T>
using Reference = std::unique_ptr<T, Releaser>;

template <typename T>
[[nodiscard]] Reference<T> share(T& object) {
    object.lpVtbl->AddRef(&object);
    return Reference<T>(&object);
}

}  // namespace d4r::test::vkd3d
