// XeSS, on any graphics API.
#pragma once

#include "tools/client/extended.hpp"
#include "xess/api.hpp"

namespace d4r::client {

class Library;

class Xess final : public ExtendedAbi {
public:
    Xess(const Library& library, Device& its_device);

    /// XeSS takes no loaders, and each context has its own log.
    void start(VulkanLoaders /*loaders*/) override {}
    [[nodiscard]] std::unique_ptr<Feature> prepare(const FeatureDesc& desc) override;

    /// A context that logs to hear(), and is not yet initialised.
    [[nodiscard]] xess::Result create_context(xess::Handle& context) const;
    [[nodiscard]] xess::Result initialise(xess::Handle context, const xess::Init& init) const;

    const xess::Exports api;
};

/// The caller may change `init` before the feature is created, and create it again.
class XessFeature final : public ExtendedFeature {
public:
    XessFeature(Xess& xess, const FeatureDesc& desc);
    ~XessFeature() override;

    [[nodiscard]] Code attempt_create(void* commands) override;
    void bind(const FrameDesc& frame) override;
    [[nodiscard]] Code attempt_frame(void* commands) override;
    void release() override;

    xess::Init init;

private:
    [[nodiscard]] Code exchange(Extension& extension) const override;

    const Xess& xess_;
    FrameDesc frame_;
};

}  // namespace d4r::client
