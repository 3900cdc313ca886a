#include "vulkan_rig.hpp"

#include <algorithm>

#include "engine/base/formats.hpp"
#include "ngx/vulkan.hpp"

namespace d4r::games {
namespace {

namespace vk = engine::vk;

Costs counted;

/// Stands before one of the device's functions. Every device has the same layers, and so the same function.
template <typename Function, int Costs::* count>
struct Spy;

template <int Costs::* count, typename... Arguments>
struct Spy<VkResult (*)(Arguments...), count> {
    static inline VkResult (*real)(Arguments...) = nullptr;

    static PFN_vkVoidFunction before(PFN_vkVoidFunction function) {
        real = reinterpret_cast<decltype(real)>(function);
        return reinterpret_cast<PFN_vkVoidFunction>(+[](Arguments... arguments) {
            ++(counted.*count);
            return real(arguments...);
        });
    }
};

PFN_vkVoidFunction spying_proc_addr(VkDevice device, const char* name) {
    const PFN_vkVoidFunction function = vkGetDeviceProcAddr(device, name);
#define SPY(call, count) \
    if (std::string_view(name) == #call) return Spy<PFN_##call, &Costs::count>::before(function)
    SPY(vkAllocateMemory, allocations);
    SPY(vkCreateDescriptorPool, allocations);
    SPY(vkCreateComputePipelines, pipelines);
    SPY(vkDeviceWaitIdle, waits);
    SPY(vkQueueWaitIdle, waits);
    SPY(vkWaitForFences, waits);
#undef SPY
    return function;
}

class VulkanTexture final : public Texture {
public:
    VulkanTexture(const test::TestDevice& gpu, const TextureDesc& desc)
        : gpu_(gpu),
          desc_(desc),
          format_(static_cast<VkFormat>(desc.format->vulkan)),
          range_{engine::aspects_of(format_), desc.has_siblings ? 1U : 0U, 1, desc.has_siblings ? 2U : 0U, 1},
          staging_(gpu.context(), stencil_offset() + desc.size.pixels(), vk::Location::host) {
        create_image();
        VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .image = image_.get(),
                                   .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                   .format = format_,
                                   .subresourceRange = range_};
        if (!desc.views_stencil) view.subresourceRange.aspectMask = first_aspect();
        view_ = vk::create<decltype(view_)>(gpu.context(), &VolkDeviceTable::vkCreateImageView, view, "make a view");
        // Streamline describes every view like this, whatever it shows.
        const VkImageSubresourceRange vague{VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0,
                                            VK_REMAINING_ARRAY_LAYERS};
        resource_ = {.view = view_.get(),
                     .image = image_.get(),
                     .range = desc.views_stencil ? range_ : vague,
                     .format = format_,
                     .width = desc.size.width,
                     .height = desc.size.height,
                     .writable = desc.writable};
    }

    void* resource() override { return &resource_; }

    void upload(std::span<const std::byte> texels) override {
        std::ranges::copy(texels, staging_.bytes().begin());
        std::vector regions{region(first_aspect(), 0)};
        if (range_.aspectMask != first_aspect()) {
            std::ranges::copy(stencil_noise(desc_.size), staging_.bytes().subspan(stencil_offset()).begin());
            regions.push_back(region(VK_IMAGE_ASPECT_STENCIL_BIT, stencil_offset()));
        }
        transfer([&](const vk::Commands& commands) {
            commands.api().vkCmdCopyBufferToImage(commands.handle(), staging_.handle(), image_.get(),
                                                  VK_IMAGE_LAYOUT_GENERAL, regions.size(), regions.data());
        });
    }

    Texels download() override {
        transfer([&](const vk::Commands& commands) {
            const VkBufferImageCopy whole = region(first_aspect(), 0);
            commands.api().vkCmdCopyImageToBuffer(commands.handle(), image_.get(), VK_IMAGE_LAYOUT_GENERAL,
                                                  staging_.handle(), 1, &whole);
        });
        const auto bytes = staging_.bytes().first(desc_.size.pixels() * desc_.format->bytes);
        return {bytes.begin(), bytes.end()};
    }

private:
    [[nodiscard]] VkImageAspectFlags first_aspect() const { return range_.aspectMask & ~VK_IMAGE_ASPECT_STENCIL_BIT; }
    [[nodiscard]] size_t stencil_offset() const {
        return vk::round_up<size_t>(desc_.size.pixels() * desc_.format->bytes, 4);
    }
    [[nodiscard]] VkBufferImageCopy region(VkImageAspectFlags aspect, size_t offset) const {
        return {.bufferOffset = offset,
                .imageSubresource = {aspect, range_.baseMipLevel, range_.baseArrayLayer, 1},
                .imageExtent = {desc_.size.width, desc_.size.height, 1}};
    }

    void create_image() {
        const vk::Context& context = gpu_.context();
        // Some hosts call every output writable, even one whose format cannot be.
        const bool stores =
            desc_.writable && (context.format_features(format_) & VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT) != 0;
        const uint32_t level = range_.baseMipLevel;
        const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = format_,
                                     .extent = {desc_.size.width << level, desc_.size.height << level, 1},
                                     .mipLevels = level + 1,
                                     .arrayLayers = range_.baseArrayLayer + 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = VkImageUsageFlags{VK_IMAGE_USAGE_TRANSFER_SRC_BIT} |
                                              VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                              (stores ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT)};
        image_ = vk::create<decltype(image_)>(context, &VolkDeviceTable::vkCreateImage, info, "make an image");
        VkMemoryRequirements needs{};
        context.api().vkGetImageMemoryRequirements(context.device(), image_.get(), &needs);
        memory_.emplace(context, needs, vk::Location::device);
        vk::check(context.api().vkBindImageMemory(context.device(), image_.get(), memory_->handle(), 0), "bind it");
    }

    /// Its first barrier names the resting layout, so validation checks that the library has left the image in it.
    void transfer(const test::TestDevice::Recorder& copy) {
        gpu_.run([&](const vk::Commands& commands) {
            const auto move_to = [&](VkImageLayout layout) {
                const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                                   .srcAccessMask = vk::any_scope.access,
                                                   .dstAccessMask = vk::any_scope.access,
                                                   .oldLayout = std::exchange(layout_, layout),
                                                   .newLayout = layout,
                                                   .image = image_.get(),
                                                   .subresourceRange = range_};
                commands.api().vkCmdPipelineBarrier(commands.handle(), vk::any_scope.stages, vk::any_scope.stages, 0, 0,
                                                    nullptr, 0, nullptr, 1, &barrier);
            };
            move_to(VK_IMAGE_LAYOUT_GENERAL);
            copy(commands);
            move_to(desc_.is_output ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
        });
    }

    const test::TestDevice& gpu_;
    TextureDesc desc_;
    VkFormat format_;
    VkImageSubresourceRange range_;
    VkImageLayout layout_ = VK_IMAGE_LAYOUT_UNDEFINED;
    vk::Buffer staging_;
    std::optional<vk::Memory> memory_;
    vk::Owned<VkImage, &VolkDeviceTable::vkDestroyImage> image_;
    vk::Owned<VkImageView, &VolkDeviceTable::vkDestroyImageView> view_;
    ngx::vulkan::Resource resource_;
};

class VulkanRig final : public RigOn<ngx::vulkan::Exports, VkCommandBuffer> {
public:
    explicit VulkanRig(const test::DeviceOptions& options) : gpu_(options) {}
    ~VulkanRig() override { exports.Shutdown1(gpu_.borrowed().device); }

    [[nodiscard]] Api api() const override { return Api::vulkan; }
    [[nodiscard]] std::optional<Costs> costs() const override { return counted; }

    std::unique_ptr<Texture> texture(const TextureDesc& desc) override {
        return std::make_unique<VulkanTexture>(gpu_, desc);
    }
    void record(const std::function<void(void*)>& calls) override {
        recorded_.push_back(gpu_.record([&](const vk::Commands& commands) { calls(commands.handle()); }));
    }
    void finish() override { gpu_.submit(std::exchange(recorded_, {})); }

    Result init() override {
        const engine::BorrowedDevice& vulkan = gpu_.borrowed();
        return exports.Init_Ext2(1, L".", vulkan.instance, vulkan.physical_device, vulkan.device,
                                 vulkan.get_instance_proc_addr, spying_proc_addr, ngx::api_version, &logging_info());
    }
    Result requirement(const ngx::Discovery& discovery, ngx::Requirement& answer) override {
        return exports.GetFeatureRequirements(gpu_.borrowed().instance, gpu_.borrowed().physical_device, &discovery,
                                              &answer);
    }
    Result create(void* commands, ngx::Feature feature, ngx::Parameters& parameters, ngx::Handle*& handle) override {
        parameters.set(key::device_features, gpu_.enabled().shader_float16 ? ngx::device_feature::shader_float16 : 0);
        return exports.CreateFeature1(gpu_.borrowed().device, static_cast<VkCommandBuffer>(commands), feature,
                                      &parameters, &handle);
    }

private:
    test::TestDevice gpu_;
    std::vector<VkCommandBuffer> recorded_;
};

}  // namespace

std::unique_ptr<Rig> make_vulkan_rig(const test::DeviceOptions& options) try {
    return std::make_unique<VulkanRig>(options);
} catch (const test::Unavailable& reason) {
    SKIP(reason.what());
    return nullptr;
}

std::unique_ptr<Rig> make_rig() {
    return make_vulkan_rig({});
}

std::vector<std::string> take_validation_messages() {
    return test::take_validation_messages();
}

}  // namespace d4r::games
