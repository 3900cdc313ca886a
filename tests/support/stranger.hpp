#pragma once

#include <unknwn.h>

#include <functional>

namespace d4r::games {

inline HRESULT no_interface(REFIID /*id*/, void** found) {
    *found = nullptr;
    return E_NOINTERFACE;
}

/// A COM object that answers only queries, which is all that the library may ask of one that it does not know. By
/// default it has no interface to offer, like a device or an adapter of another implementation of Direct3D.
class Stranger final : public IUnknown {
public:
    using Query = std::function<HRESULT(REFIID, void**)>;
    explicit Stranger(Query query = no_interface) : query_(std::move(query)) {}

    HRESULT QueryInterface(REFIID id, void** found) override { return query_(id, found); }
    ULONG AddRef() override { return 1; }
    ULONG Release() override { return 1; }

    template <typename Interface>
    [[nodiscard]] Interface* as() {
        return reinterpret_cast<Interface*>(this);
    }

private:
    Query query_;
};

[[nodiscard]] inline ULONG references(void* object) {
    static_cast<IUnknown*>(object)->AddRef();
    return static_cast<IUnknown*>(object)->Release();
}

}  // namespace d4r::games
