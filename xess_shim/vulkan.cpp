// The exports for Vulkan, and those that no header lists.
#include <list>
#include <map>

#include "interop/vulkan/device.hpp"
#include "interop/vulkan/features.hpp"
#include "interop/vulkan/gpu.hpp"
#include "runtime/immortal.hpp"
#include "xess_shim/context.hpp"

namespace d4r::xess {
namespace {

using runtime::Api;
using Spares = std::array<features::Spare, interop::vulkan::most_additions>;

/// We ask for 1.3, and do not learn what the host takes. So our lists are those that are right from this version on.
constexpr uint32_t assumed_version = VK_API_VERSION_1_2;

/// What a host has been told to enable on a GPU.
struct Asked {
    bool has_extensions = false;
    uint32_t features = 0;
};

/// Hosts keep the pointers that they are given, so the lists only grow.
struct Questions {
    std::mutex mutex;
    std::map<std::pair<VkInstance, VkPhysicalDevice>, Asked> asked;
    std::list<Spares> spares;
    std::list<std::vector<const char*>> extensions;
};

template <typename Body>
auto with_questions(const Body& body) {
    auto& questions = runtime::immortal<Questions>();
    const std::scoped_lock lock(questions.mutex);
    return body(questions);
}

/// A question is no proof, but a host that has put both device questions means to enable the answers.
uint32_t claimed_features(const engine::BorrowedDevice& device) {
    const Asked asked =
        with_questions([&](Questions& all) { return all.asked[{device.instance, device.physical_device}]; });
    const bool has_version = device.get_device_proc_addr(device.device, "vkWaitSemaphores") != nullptr;
    return asked.has_extensions && has_version ? asked.features : 0;
}

std::optional<interop::Resource> read_view(const View& given, bool is_output) {
    if (!given.view && !given.image) return std::nullopt;
    const VkImageLayout layout = is_output ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    return interop::Resource{.handle = given.image,
                             .state = static_cast<uint32_t>(layout),
                             .vulkan = {given.view, given.format, given.size, given.range, is_output}};
}

}  // namespace

D4R_XESS_VULKAN(D4R_XESS_DECLARE)

// Some hosts put the version in place of their own.
Result xessVKGetRequiredInstanceExtensions(uint32_t* count, const char* const** names, uint32_t* least_version) {
    static const char* const none = nullptr;
    return serve("xessVKGetRequiredInstanceExtensions", [&] {
        cleared(count);
        if (names) *names = &none;
        if (least_version) *least_version = VK_API_VERSION_1_3;
    });
}

Result xessVKGetRequiredDeviceExtensions(VkInstance instance, VkPhysicalDevice gpu, uint32_t* count,
                                         const char* const** names) {
    return serve("xessVKGetRequiredDeviceExtensions", [&] {
        cleared(count);
        void* chain = nullptr;
        Spares spares{};
        std::vector needed =
            interop::vulkan::request_features(nullptr, instance, gpu, assumed_version, chain, spares).extensions;
        needed.push_back(nullptr);  // so that even an empty list has an address
        with_questions([&](Questions& all) {
            const auto& kept = all.extensions.emplace_back(std::move(needed));
            *count = static_cast<uint32_t>(kept.size()) - 1;
            if (!names) return;
            *names = kept.data();
            all.asked[{instance, gpu}].has_extensions = true;
        });
    });
}

Result xessVKGetRequiredDeviceFeatures(VkInstance instance, VkPhysicalDevice gpu, void** chain) {
    return serve("xessVKGetRequiredDeviceFeatures", [&] {
        required(chain, "the chain's address");
        with_questions([&](Questions& all) {
            const uint32_t features = interop::vulkan::request_features(nullptr, instance, gpu, assumed_version, *chain,
                                                                        all.spares.emplace_back())
                                          .features;
            all.asked[{instance, gpu}].features = features;
        });
    });
}

Result xessVKCreateContext(VkInstance instance, VkPhysicalDevice gpu, VkDevice device, Handle* handle) {
    return create_context("xessVKCreateContext", device, handle, [&] {
        const engine::BorrowedDevice given = interop::vulkan::connect({instance, gpu, device});
        return runtime::lease_device({Api::vulkan, device},
                                     interop::vulkan::make_device(given, claimed_features(given)));
    });
}

// Which pipelines are needed is known only at Init, which builds them.
Result xessVKBuildPipelines(Handle handle, VkPipelineCache /*cache*/, uint8_t /*blocks*/, uint32_t /*flags*/) {
    return serve("xessVKBuildPipelines", handle, [](Context& context) { context.of(Api::vulkan).has_built = true; });
}

Result xessVKInit(Handle handle, const WideInit* init) {
    return serve("xessVKInit", handle, [&](Context& context) {
        context.of(Api::vulkan).initialise(*required(init, "the parameter structure"));
    });
}

Result xessVKGetInitParams(Handle handle, WideInit* init) {
    return serve("xessVKGetInitParams", handle,
                 [&](Context& context) { cleared(init) = context.of(Api::vulkan).init(); });
}

Result xessVKExecute(Handle handle, VkCommandBuffer commands, const Execute<View>* frame) {
    return serve("xessVKExecute", handle,
                 [&](Context& context) { context.of(Api::vulkan).execute(commands, frame, read_view); });
}

Result xessVKGetResourcesToDump(Handle handle, void** resources) {
    return refuse_diagnostics("xessVKGetResourcesToDump", handle, resources);
}

// Their arguments are unknown, so none is read.
#define D4R_REFUSE(name)                       \
    D4R_PATCHABLE_EXPORT Result xess##name() { \
        return Result::unsupported;            \
    }
D4R_XESS_UNLISTED(D4R_REFUSE)

}  // namespace d4r::xess
