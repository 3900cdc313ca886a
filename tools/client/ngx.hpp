// The NGX ABI on any graphics API. Calls that return a Result are the exports as they are; the others throw Error.
#pragma once

#include <map>

#include "ngx/keys.hpp"
#include "ngx/vulkan.hpp"
#include "tools/client/abi.hpp"

namespace d4r::client {

class Library;

/// For Init: the lines go to hear(), and to no file.
[[nodiscard]] ngx::CommonInfo log_to_client();
void check(ngx::Result result, std::string_view attempt);

using OwnedParameters = std::unique_ptr<ngx::Parameters, ngx::vulkan::DestroyParameters*>;

void set_pair(ngx::Parameters& parameters, ngx::key::Pair keys, auto x, auto y) {
    parameters.set(keys.x, x);
    parameters.set(keys.y, y);
}

/// A texture as NGX takes it.
struct NgxResource {
    /// The value for a resource key, which on Vulkan points into this object.
    [[nodiscard]] void* value() { return direct3d != nullptr ? direct3d : &vulkan; }

    ngx::vulkan::Resource vulkan;
    void* direct3d = nullptr;
};

class Ngx final : public Abi {
public:
    Ngx(const Library& library, Device& device);

    void start(VulkanLoaders loaders) override { check(init(log_to_client(), loaders), "initialise NGX"); }
    void stop() noexcept override { shutdown(); }
    [[nodiscard]] std::unique_ptr<Feature> prepare(const FeatureDesc& desc) override;
    [[nodiscard]] uint64_t memory_bytes() const override;

    [[nodiscard]] Device& device() const { return device_; }
    /// A new object that holds the capabilities, and serves for creating and evaluating too.
    [[nodiscard]] OwnedParameters capabilities() const;
    [[nodiscard]] NgxResource describe(const Texture& texture) const;

    [[nodiscard]] ngx::Result init(const ngx::CommonInfo& info, VulkanLoaders loaders = {}) const;
    ngx::Result shutdown() const;
    [[nodiscard]] ngx::Result requirement(const ngx::Discovery& discovery, ngx::Requirement& answer) const;
    [[nodiscard]] ngx::Result scratch_size(ngx::Feature feature, const ngx::Parameters& parameters) const;
    [[nodiscard]] ngx::Result create_feature(void* commands, ngx::Feature feature, ngx::Parameters& parameters,
                                             ngx::Handle*& handle) const;
    [[nodiscard]] ngx::Result evaluate_feature(void* commands, const ngx::Handle* handle,
                                               const ngx::Parameters& parameters) const;
    ngx::Result release_feature(ngx::Handle* handle) const;

    /// Streamline's habit: every Vulkan view is described as all of a colour image, whatever it shows.
    bool has_vague_ranges = false;

private:
    struct Exports;

    Device& device_;
    std::shared_ptr<const Exports> exports_;
};

/// A feature with a parameter object of its own, whose keys the caller may change between any two steps.
class NgxFeature final : public Feature {
public:
    /// Sets no key of the feature, and does not create it yet.
    explicit NgxFeature(const Ngx& ngx);
    /// Sets the keys that create() reads.
    NgxFeature(const Ngx& ngx, const FeatureDesc& desc);
    ~NgxFeature() override;
    NgxFeature(const NgxFeature&) = delete;
    NgxFeature& operator=(const NgxFeature&) = delete;

    [[nodiscard]] Code attempt_create(void* commands) override;
    [[nodiscard]] bool is_live() const override { return handle_ != nullptr; }
    void bind(const FrameDesc& frame) override;
    [[nodiscard]] Code attempt_frame(void* commands) override;
    void release() override;

    [[nodiscard]] ngx::Preset preset() const override;
    [[nodiscard]] ngx::Backend backend() const override;
    [[nodiscard]] std::vector<std::string> stage_names() const override;

    [[nodiscard]] ngx::Parameters& parameters() const { return *parameters_; }
    [[nodiscard]] ngx::Handle* handle() const { return handle_; }
    /// Points a resource key at a texture, or at none.
    void set_texture(const char* key, const Texture* texture);
    /// Takes the place of an earlier handle without releasing it.
    [[nodiscard]] ngx::Result try_create(void* commands);
    [[nodiscard]] ngx::Result try_evaluate(void* commands) const;

private:
    const Ngx& ngx_;
    OwnedParameters parameters_;
    std::map<std::string_view, NgxResource> resources_;
    std::string model_;
    bool has_output_origin_ = false;
    ngx::Handle* handle_ = nullptr;
};

}  // namespace d4r::client
