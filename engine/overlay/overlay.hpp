// What a feature needs for its Look. A feature that only ever shows the plain picture has none of it.
#pragma once

#include "engine/overlay/finish.hpp"
#include "engine/overlay/indicator.hpp"

namespace d4r::engine {

struct OverlayNeeds {
    bool finish = false;
    bool indicator = false;

    [[nodiscard]] static OverlayNeeds of(const Look& look) { return {look.view != View::picture, look.indicator}; }
    [[nodiscard]] bool any() const { return finish || indicator; }
    bool operator==(const OverlayNeeds&) const = default;
};

struct Overlay {
    /// Allocates, and builds what `pipelines` lacks. It touches no feature, so any thread may call it.
    [[nodiscard]] static Overlay make(OverlayNeeds needs, OverlayPipelines& pipelines, const Stages& stages,
                                      VkExtent2D output);

    [[nodiscard]] OverlayNeeds parts() const { return {finish != nullptr, indicator != nullptr}; }
    [[nodiscard]] OverlayNeeds lacks(const Look& look) const;
    /// Takes the parts that this one has not. Those that it has stay, since pending frames may use them.
    void absorb(Overlay other, const FeatureMemory& memory);

    std::unique_ptr<Finish> finish;
    std::unique_ptr<Indicator> indicator;
};

}  // namespace d4r::engine
