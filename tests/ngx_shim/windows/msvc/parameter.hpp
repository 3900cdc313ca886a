// NGX's parameter object as a game declares it. These sources are compiled by clang for the MSVC ABI, without any
// library, and share nothing with d4r's own headers.
#pragma once

struct ID3D11Resource;
struct ID3D12Resource;

using Result = unsigned;
constexpr Result success = 1;

struct Parameter {
    virtual void Set(const char* key, unsigned long long value) = 0;
    virtual void Set(const char* key, float value) = 0;
    virtual void Set(const char* key, double value) = 0;
    virtual void Set(const char* key, unsigned value) = 0;
    virtual void Set(const char* key, int value) = 0;
    virtual void Set(const char* key, ID3D11Resource* value) = 0;
    virtual void Set(const char* key, ID3D12Resource* value) = 0;
    virtual void Set(const char* key, void* value) = 0;
    virtual Result Get(const char* key, unsigned long long* value) const = 0;
    virtual Result Get(const char* key, float* value) const = 0;
    virtual Result Get(const char* key, double* value) const = 0;
    virtual Result Get(const char* key, unsigned* value) const = 0;
    virtual Result Get(const char* key, int* value) const = 0;
    virtual Result Get(const char* key, ID3D11Resource** value) const = 0;
    virtual Result Get(const char* key, ID3D12Resource** value) const = 0;
    virtual Result Get(const char* key, void** value) const = 0;
    virtual void Reset() = 0;
};

#define EXPECT(condition) \
    if (!(condition)) return #condition
