// One upscaler of an ABI that has no call to start or stop: its device is known for as long as any context has it.
#pragma once

#include <mutex>

#include "common/extension.hpp"
#include "runtime/runtime.hpp"

namespace d4r::runtime {

/// Any thread may call it.
class Context {
public:
    explicit Context(Lease lease) : lease_(std::move(lease)) {}
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    /// Takes the place of an earlier feature, which stays if this fails. The output may be smaller than the engine's
    /// least.
    void create(Order order);
    /// Throws Fault::unknown_device before create().
    void evaluate(void* commands, interop::Frame frame);
    void make_mask(void* commands, const interop::Frame& images, const engine::MaskRecipe& recipe);
    [[nodiscard]] Created describe();

    /// Takes a host's wishes for the next create() and its timestamps, and fills in the answers.
    void exchange(Extension& extension);

private:
    [[nodiscard]] FeatureId feature() const;

    Lease lease_;
    std::mutex mutex_;
    FeatureId feature_ = 0;
    VkExtent2D output_{};
    std::optional<Order> wishes_;
    std::optional<engine::Timestamps> timestamps_;
};

/// Of numbers as in Extension. Throws for one that is unknown.
void read_wishes(Order& order, uint32_t preset, uint32_t backend, const char* model);

}  // namespace d4r::runtime
