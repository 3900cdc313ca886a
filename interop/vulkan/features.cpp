#include "interop/vulkan/features.hpp"

#include "engine/base/context.hpp"
#include "interop/vulkan/gpu.hpp"

namespace d4r::interop::vulkan {
namespace {

struct HostRequest {
    [[nodiscard]] const void* chain() const { return head; }
    void add_extension(const char* name) { extensions.push_back(name); }

    [[nodiscard]] std::byte* edit(VkStructureType type) {
        auto** link = reinterpret_cast<VkBaseOutStructure**>(&head);
        while (*link && (*link)->sType != type) link = &(*link)->pNext;
        if (!*link) {
            spares.front() = {{type}};
            *link = &spares.front().header;
            spares = spares.subspan(1);
        }
        return reinterpret_cast<std::byte*>(*link);
    }

    void*& head;
    std::span<features::Spare> spares;
    std::vector<const char*> extensions;
};

}  // namespace

Additions request_features(PFN_vkGetInstanceProcAddr load, VkInstance instance, VkPhysicalDevice gpu,
                           uint32_t api_version, void*& chain, std::span<features::Spare, most_additions> spares) {
    if (!load) load = system_loader();
    if (!gpu) throw Error(Fault::null_argument, "the physical device is null");
    const auto find = [&](const char* name) { return instance_function(load, instance, name); };
    VkPhysicalDeviceProperties properties{};
    reinterpret_cast<PFN_vkGetPhysicalDeviceProperties>(find("vkGetPhysicalDeviceProperties"))(gpu, &properties);
    features::Gpu known{
        gpu,
        std::min(api_version, properties.apiVersion),
        {},
        reinterpret_cast<PFN_vkGetPhysicalDeviceFeatures2>(load(instance, "vkGetPhysicalDeviceFeatures2"))};
    if (!known.get_features) return {};
    engine::vk::check(known.list_extensions(reinterpret_cast<PFN_vkEnumerateDeviceExtensionProperties>(
                          find("vkEnumerateDeviceExtensionProperties"))),
                      "list the GPU's extensions");
    HostRequest request{chain, spares};
    features::enable(request, known);
    const auto is_listed = [&](const char* name) { return std::ranges::count(request.extensions, name) != 0; };
    return {features::enabled(chain, known.api_version, is_listed), request.extensions};
}

}  // namespace d4r::interop::vulkan
