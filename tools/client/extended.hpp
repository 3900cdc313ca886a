// What the FidelityFX and XeSS features share: both reach d4r's own choices and figures through an Extension.
#pragma once

#include <mutex>
#include <set>

#include "common/extension.hpp"
#include "tools/client/abi.hpp"

namespace d4r::client {

/// The same presets, by their numbers in d4r.h.
[[nodiscard]] uint32_t plain_number(ngx::Preset preset);

class ExtendedFeature;

/// It can be asked for its memory only through a live feature. Without one, it has none.
class ExtendedAbi : public Abi {
public:
    explicit ExtendedAbi(Device& its_device) : device(its_device) {}

    [[nodiscard]] uint64_t memory_bytes() const override;

    Device& device;

private:
    friend ExtendedFeature;

    mutable std::mutex mutex_;
    std::set<const ExtendedFeature*> features_;
};

class ExtendedFeature : public Feature {
public:
    ExtendedFeature(ExtendedAbi& abi, FeatureDesc desc);
    ~ExtendedFeature() override;
    ExtendedFeature(const ExtendedFeature&) = delete;
    ExtendedFeature& operator=(const ExtendedFeature&) = delete;

    [[nodiscard]] bool is_live() const override { return context != nullptr; }
    [[nodiscard]] ngx::Preset preset() const override { return ngx::all_presets[answers().chosen_preset]; }
    [[nodiscard]] ngx::Backend backend() const override { return ngx::all_backends[answers().chosen_backend]; }
    [[nodiscard]] std::vector<std::string> stage_names() const override;
    [[nodiscard]] Extension answers() const;

    void* context = nullptr;

protected:
    [[nodiscard]] virtual Code exchange(Extension& extension) const = 0;
    /// Null if there are none, so that the calls are those of a game that does not know d4r.
    [[nodiscard]] Extension* wishes();
    void ask_for_timestamps(const FrameDesc& frame);
    [[nodiscard]] const FeatureDesc& desc() const { return desc_; }

private:
    ExtendedAbi& abi_;
    FeatureDesc desc_;
    Extension extension_;
};

}  // namespace d4r::client
