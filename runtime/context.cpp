#include "runtime/context.hpp"

#include <algorithm>
#include <utility>

#include "engine/checks.hpp"
#include "runtime/guard.hpp"
#include "runtime/log.hpp"

namespace d4r::runtime {

using engine::Error;
using engine::Fault;

namespace {

void release_quietly(FeatureId id) noexcept try {
    if (id != 0) release_feature(id);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it went with a device that the host had destroyed
}

}  // namespace

Context::~Context() {
    release_quietly(feature_);
}

void Context::create(Order order) {
    const std::scoped_lock lock(mutex_);
    log::restart_complaints();
    const VkExtent2D asked = order.output;
    try {
        if (asked.width == 0 || asked.height == 0) engine::check_output_size(asked);
        for (const auto side : {&VkExtent2D::width, &VkExtent2D::height}) {
            order.output.*side = std::max(asked.*side, engine::min_output_size);
        }
        if (wishes_) {
            order.device_features = wishes_->device_features;
            order.preset = wishes_->preset;
            order.backend = wishes_->backend;
            order.model = wishes_->model;
        }
        release_quietly(std::exchange(feature_, create_feature(lease_.key, order).id));
        output_ = asked;
    } catch (const std::exception& error) {
        note_refusal(order, error.what());
        throw;
    }
}

void Context::evaluate(void* commands, interop::Frame frame) {
    const std::scoped_lock lock(mutex_);
    frame.output_size = frame.output_within(output_);
    if (timestamps_) frame.timestamps = timestamps_;
    try {
        evaluate_feature(lease_.key.api, feature(), required(commands, "the command buffer"), frame);
    } catch (const std::exception& error) {
        note_refusal(feature_, frame, error.what());
        throw;
    }
}

void Context::make_mask(void* commands, const interop::Frame& images, const engine::MaskRecipe& recipe) {
    const std::scoped_lock lock(mutex_);
    runtime::make_mask(feature(), required(commands, "the command buffer"), images, recipe);
}

Created Context::describe() {
    const std::scoped_lock lock(mutex_);
    return describe_feature(feature());
}

void Context::exchange(Extension& extension) {
    const std::scoped_lock lock(mutex_);
    Order wishes{.device_features = extension.device_features};
    read_wishes(wishes, extension.preset, extension.backend, extension.model);
    wishes_ = std::move(wishes);
    timestamps_.reset();
    if (extension.timestamp_pool) timestamps_ = {extension.timestamp_pool, extension.first_timestamp};

    const Created chosen = feature_ != 0 ? describe_feature(feature_) : Created{};
    extension.chosen_preset = static_cast<uint32_t>(chosen.preset);
    extension.chosen_backend = static_cast<uint32_t>(chosen.backend);
    extension.stage_count = static_cast<uint32_t>(engine::Upscaler::stage_names().size());
    extension.stage_names = engine::Upscaler::stage_names().data();
    extension.memory_bytes = memory_bytes();
}

FeatureId Context::feature() const {
    if (feature_ == 0) throw Error(Fault::unknown_device, "this context has not been initialised");
    return feature_;
}

void read_wishes(Order& order, uint32_t preset, uint32_t backend, const char* model) {
    if (preset >= preset_names.size() || backend >= backend_names.size()) {
        throw Error(Fault::invalid_argument, "the preset or the backend is unknown to this version of d4r");
    }
    order.preset = static_cast<Preset>(preset);
    order.backend = static_cast<Backend>(backend);
    if (model) order.model = reinterpret_cast<const char8_t*>(model);
}

}  // namespace d4r::runtime
