#include <limits>
#include <thread>

#include "tests/support/rig.hpp"

namespace d4r::ngx {

using namespace games;

/// The interface as the SDK declares it, so that this compiler, and not our table, decides the slots.
struct SdkParameters {
    virtual void set(const char*, unsigned long long) = 0;
    virtual void set(const char*, float) = 0;
    virtual void set(const char*, double) = 0;
    virtual void set(const char*, unsigned) = 0;
    virtual void set(const char*, int) = 0;
    virtual void set(const char*, struct D3D11Resource*) = 0;
    virtual void set(const char*, struct D3D12Resource*) = 0;
    virtual void set(const char*, void*) = 0;
    virtual Result get(const char*, unsigned long long*) const = 0;
    virtual Result get(const char*, float*) const = 0;
    virtual Result get(const char*, double*) const = 0;
    virtual Result get(const char*, unsigned*) const = 0;
    virtual Result get(const char*, int*) const = 0;
    virtual Result get(const char*, struct D3D11Resource**) const = 0;
    virtual Result get(const char*, struct D3D12Resource**) const = 0;
    virtual Result get(const char*, void**) const = 0;
    virtual void reset() = 0;
};

TEST_CASE("a C++ caller's virtual calls reach the right slots", "[parameters]") {
    const auto parameters = new_parameters();
    auto* volatile sdk = reinterpret_cast<SdkParameters*>(parameters.get());
    const auto round_trip = [&](auto value) {
        decltype(value) read{};
        sdk->set("key", value);
        return sdk->get("key", &read) == Result::success && read == value;
    };
    int object = 0;
    CHECK(round_trip(0x123456789ABCDEF1ULL));
    CHECK(round_trip(-0.375F));
    CHECK(round_trip(1.0 / 3));
    CHECK(round_trip(4000000000U));
    CHECK(round_trip(-7));
    CHECK(round_trip(reinterpret_cast<D3D11Resource*>(&object)));
    CHECK(round_trip(reinterpret_cast<D3D12Resource*>(&object)));
    CHECK(parameters->get_pointer<int*>("key") == &object);
    CHECK(round_trip(static_cast<void*>(&object)));

    sdk->set("key", -7);
    CHECK(parameters->get<double>("key") == -7.0);
    sdk->reset();
    int preloaded = 42;
    CHECK(failed(sdk->get("key", &preloaded)));
    CHECK(preloaded == 42);
}

TEST_CASE("numbers convert, and saturate where they cannot", "[parameters]") {
    const auto p = new_parameters();
    p->set("n", 12.75F);
    CHECK(p->get<double>("n") == 12.75);
    CHECK(p->get<int32_t>("n") == 12);
    CHECK(p->get<uint32_t>("n") == 12U);
    CHECK(p->get<uint64_t>("n") == 12U);
    p->set("n", 1e30);
    CHECK(p->get<int32_t>("n") == std::numeric_limits<int32_t>::max());
    CHECK(p->get<uint64_t>("n") == std::numeric_limits<uint64_t>::max());
    p->set("n", -5.0);
    CHECK(p->get<uint32_t>("n") == 0U);
    p->set("n", std::numeric_limits<float>::quiet_NaN());
    CHECK(p->get<int32_t>("n") == 0);
}

TEST_CASE("an address is a u64 and no other number", "[parameters]") {
    const auto p = new_parameters();
    int object = 0;
    p->set("address", &object);
    CHECK(p->get<uint64_t>("address") == reinterpret_cast<uintptr_t>(&object));
    CHECK_FALSE(p->get<float>("address").has_value());
    p->set("address", 5);
    CHECK(p->get_pointer<int*>("address") == nullptr);
}

TEST_CASE("keys are copied, and legacy keys are other names for today's", "[parameters]") {
    const auto p = new_parameters();
    std::string text = "a key that is too long for a small string";
    p->set(text.c_str(), 1);
    text[0] = 'A';
    CHECK(p->get<int32_t>("a key that is too long for a small string") == 1);

    p->set("#\x10", 640);
    CHECK(p->get<int32_t>("Width") == 640);
    p->set("MV.Scale.Y", -2.0F);
    CHECK(p->get<float>("#\x2d") == -2.0F);
}

TEST_CASE("null keys, null destinations and a second destroy are errors", "[parameters]") {
    Parameters* p = new_parameters().release();
    p->set(nullptr, 1);
    p->set("key", 1);
    CHECK_FALSE(p->get<int32_t>(nullptr).has_value());
    CHECK(p->table->get.i32(p, "key", nullptr) == Result::invalid_parameter);
    CHECK(api().DestroyParameters(p) == Result::success);
    CHECK(api().DestroyParameters(p) == Result::invalid_parameter);
    CHECK(api().DestroyParameters(nullptr) == Result::invalid_parameter);
    CHECK(api().AllocateParameters(nullptr) == Result::invalid_parameter);
}

TEST_CASE("threads may share a parameter object", "[parameters]") {
    constexpr int keys = 4000;
    constexpr int writers = 4;
    const auto p = new_parameters();
    {
        std::vector<std::jthread> threads(writers);
        for (int first = 0; first < writers; ++first) {
            threads[first] = std::jthread([&, first] {
                for (int i = first; i < keys; i += writers) p->set(std::to_string(i).c_str(), i);
            });
        }
    }
    int kept = 0;
    for (int i = 0; i < keys; ++i) kept += p->get<int32_t>(std::to_string(i).c_str()) == i;
    CHECK(kept == keys);
}

}  // namespace d4r::ngx
