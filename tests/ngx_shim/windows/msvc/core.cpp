// An NGX core: it owns the parameter object, and hands the work to nvngx_dlss.dll.
#include "clients.hpp"
#include "parameter.hpp"

namespace {

constexpr Result missing = 0xBAD00010;
constexpr unsigned api_version = 0x15;
constexpr unsigned super_sampling = 1;
constexpr int hdr_low_res_motion_inverted_depth = 1 | 2 | 8;

bool same_text(const char* a, const char* b) {
    for (; *a && *a == *b; ++a) ++b;
    return *a == *b;
}

/// Borrows its keys, which are literals on both sides.
class CoreParameters final : public Parameter {
public:
    void Set(const char* key, unsigned long long value) override { store(key, static_cast<double>(value), nullptr); }
    void Set(const char* key, float value) override { store(key, value, nullptr); }
    void Set(const char* key, double value) override { store(key, value, nullptr); }
    void Set(const char* key, unsigned value) override { store(key, value, nullptr); }
    void Set(const char* key, int value) override { store(key, value, nullptr); }
    void Set(const char* key, ID3D11Resource* value) override { store(key, 0, value); }
    void Set(const char* key, ID3D12Resource* value) override { store(key, 0, value); }
    void Set(const char* key, void* value) override { store(key, 0, value); }
    Result Get(const char* key, unsigned long long* value) const override { return load(key, &Entry::number, value); }
    Result Get(const char* key, float* value) const override { return load(key, &Entry::number, value); }
    Result Get(const char* key, double* value) const override { return load(key, &Entry::number, value); }
    Result Get(const char* key, unsigned* value) const override { return load(key, &Entry::number, value); }
    Result Get(const char* key, int* value) const override { return load(key, &Entry::number, value); }
    Result Get(const char* key, ID3D11Resource** value) const override { return load(key, &Entry::pointer, value); }
    Result Get(const char* key, ID3D12Resource** value) const override { return load(key, &Entry::pointer, value); }
    Result Get(const char* key, void** value) const override { return load(key, &Entry::pointer, value); }
    void Reset() override { count_ = 0; }

private:
    struct Entry {
        const char* key = nullptr;
        double number = 0;
        void* pointer = nullptr;
    };
    static constexpr int capacity = 64;

    [[nodiscard]] int position(const char* key) const {
        int index = 0;
        while (index < count_ && !same_text(entries_[index].key, key)) ++index;
        return index;
    }

    void store(const char* key, double number, void* pointer) {
        const int index = position(key);
        if (index == capacity) __builtin_trap();
        if (index == count_) ++count_;
        entries_[index] = {key, number, pointer};
    }

    template <typename Stored, typename T>
    Result load(const char* key, Stored Entry::* member, T* value) const {
        const int index = position(key);
        if (index == count_) return missing;
        *value = static_cast<T>(entries_[index].*member);
        return success;
    }

    Entry entries_[capacity];
    int count_ = 0;
};

constinit CoreParameters storage;
constinit Parameter* const p = &storage;
void* feature = nullptr;

template <typename... Arguments>
Result call(const SnippetJob& job, const char* name, Arguments... arguments) {
    void* const function = job.find(job.library, name);
    return function ? reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...) : missing;
}

}  // namespace

const char* core_starts(const SnippetJob& job, void* commands) {
    p->Reset();
    if (job.vulkan_instance) {
        EXPECT(call(job, "Init_Ext", 0ULL, L".", job.vulkan_instance, job.vulkan_gpu, job.device, api_version, p) ==
               success);
    } else {
        EXPECT(call(job, "Init_Ext", 0ULL, L".", job.device, api_version, p) == success);
    }
    EXPECT(call(job, "PopulateParameters_Impl", p) == success);
    int available = 0;
    EXPECT(p->Get("SuperSampling.Available", &available) == success && available == 1);

    void* optimal_settings = nullptr;
    EXPECT(p->Get("DLSSOptimalSettingsCallback", &optimal_settings) == success);
    p->Set("Width", job.output_width);
    p->Set("Height", job.output_height);
    p->Set("PerfQualityValue", 0);
    EXPECT(reinterpret_cast<Result (*)(Parameter*)>(optimal_settings)(p) == success);
    unsigned width = 0;
    unsigned height = 0;
    EXPECT(p->Get("OutWidth", &width) == success && p->Get("OutHeight", &height) == success);

    p->Set("Width", width);
    p->Set("Height", height);
    p->Set("OutWidth", job.output_width);
    p->Set("OutHeight", job.output_height);
    p->Set("DLSS.Feature.Create.Flags", hdr_low_res_motion_inverted_depth);
    unsigned long long scratch = 1;
    EXPECT(call(job, "GetScratchBufferSize", super_sampling, p, &scratch) == success && scratch == 0);
    EXPECT(call(job, "CreateFeature", commands, super_sampling, p, &feature) == success);
    return nullptr;
}

const char* core_evaluates(const SnippetJob& job, void* commands, float jitter_x, float jitter_y, bool reset) {
    p->Set("Color", job.colour);
    p->Set("Depth", job.depth);
    p->Set("MotionVectors", job.motion);
    p->Set("ExposureTexture", job.exposure);
    p->Set("Output", job.output);
    p->Set("Jitter.Offset.X", jitter_x);
    p->Set("Jitter.Offset.Y", jitter_y);
    p->Set("Reset", reset ? 1 : 0);
    EXPECT(call(job, "EvaluateFeature", commands, feature, p, nullptr) == success);
    return nullptr;
}

const char* core_stops(const SnippetJob& job) {
    EXPECT(call(job, "ReleaseFeature", feature) == success);
    EXPECT(call(job, "Shutdown1", job.device) == success);
    return nullptr;
}

/// MSVC's objects refer to this when they use floating point. Its C runtime would define it.
extern "C" {
int _fltused = 0;  // NOLINT(bugprone-reserved-identifier)
}
