// The FidelityFX API, on Vulkan and Direct3D 12.
#pragma once

#include "ffx/api.hpp"
#include "tools/client/extended.hpp"

namespace d4r::client {

class Library;

class Ffx final : public ExtendedAbi {
public:
    Ffx(const Library& library, Device& its_device);

    void start(VulkanLoaders loaders) override;
    [[nodiscard]] std::unique_ptr<Feature> prepare(const FeatureDesc& desc) override;

    /// The link that names the device, for a create descriptor.
    [[nodiscard]] ffx::VulkanLink device_link() const;
    /// Its format is 0 if the API has no number for it.
    [[nodiscard]] static ffx::Resource describe(const Texture* texture);
    [[nodiscard]] static bool has(const Format& format);

    const ffx::Exports api;

private:
    VulkanLoaders loaders_;
};

/// The caller may change its descriptors between any two steps.
class FfxFeature final : public ExtendedFeature {
public:
    FfxFeature(Ffx& ffx, const FeatureDesc& desc);
    ~FfxFeature() override;

    [[nodiscard]] Code attempt_create(void* commands) override;
    void bind(const FrameDesc& frame) override;
    [[nodiscard]] Code attempt_frame(void* commands) override;
    void release() override;

    ffx::Create creation;
    ffx::Upscale upscale;

private:
    [[nodiscard]] Code exchange(Extension& extension) const override;

    const Ffx& ffx_;
};

}  // namespace d4r::client
