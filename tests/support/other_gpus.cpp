#include "tests/support/other_gpus.hpp"

#include "engine/base/embedded.hpp"
#include "tools/gpu/disguise.hpp"
#include "tools/gpu/interposer.hpp"

namespace d4r::engine {
std::span<const EmbeddedFile> wide_shaders();
}

namespace d4r::test {
namespace {

constexpr uint32_t lanes_constant = 1000;
uint32_t wide_lanes = 0;

struct Widener {
    template <FunctionName name, typename Function, typename... Arguments>
    static auto call(Function real, Arguments... arguments) {
        if constexpr (name.view() == "vkCreateShaderModule" || name.view() == "vkCreateComputePipelines") {
            return create(real, arguments...);
        } else {
            return real(arguments...);
        }
    }

    static VkResult create(PFN_vkCreateShaderModule real, VkDevice device, const VkShaderModuleCreateInfo* given,
                           const VkAllocationCallbacks* allocator, VkShaderModule* module) {
        const auto usual = std::ranges::find(engine::embedded_shaders(), given->pCode,
                                             [](const auto& file) { return file.words.data(); });
        const auto wide = std::ranges::find(engine::wide_shaders(), usual->name, &engine::EmbeddedFile::name);
        if (wide == engine::wide_shaders().end()) return VK_ERROR_UNKNOWN;
        const VkShaderModuleCreateInfo info{
            .sType = given->sType, .codeSize = wide->bytes, .pCode = wide->words.data()};
        return real(device, &info, allocator, module);
    }

    static VkResult create(PFN_vkCreateComputePipelines real, VkDevice device, VkPipelineCache cache, uint32_t count,
                           const VkComputePipelineCreateInfo* given, const VkAllocationCallbacks* allocator,
                           VkPipeline* pipeline) {
        const VkSpecializationInfo& usual = *given->stage.pSpecializationInfo;
        std::vector entries(usual.pMapEntries, usual.pMapEntries + usual.mapEntryCount);
        const auto* first = static_cast<const uint32_t*>(usual.pData);
        std::vector words(first, first + entries.size());
        entries.push_back({lanes_constant, static_cast<uint32_t>(usual.dataSize), sizeof wide_lanes});
        words.push_back(wide_lanes);
        const VkSpecializationInfo constants{usual.mapEntryCount + 1, entries.data(),
                                             usual.dataSize + sizeof wide_lanes, words.data()};
        VkComputePipelineCreateInfo info = *given;
        info.stage.pNext = nullptr;
        info.stage.pSpecializationInfo = &constants;
        return real(device, cache, count, &info, allocator, pipeline);
    }
};

PFN_vkVoidFunction VKAPI_CALL widened(VkDevice device, const char* name) {
    // While the engine loads its functions, volk's own pointer leads back here.
    Interposer<Widener>::next = reinterpret_cast<PFN_vkGetDeviceProcAddr>(
        vkGetInstanceProcAddr(volkGetLoadedInstance(), "vkGetDeviceProcAddr"));
    return Interposer<Widener>::get_device_proc_addr(device, name);
}

void require_lavapipe(const VkPhysicalDeviceProperties& gpu) {
    if (gpu.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) throw Unavailable("only lavapipe can pose as another GPU");
}

}  // namespace

DeviceOptions posing_as(const OtherGpu& other, engine::Backend backend) {
    wide_lanes = other.lanes;
    const auto [m, n, k, float_sums] = other.matrix;
    const auto narrow = [](uint32_t value) { return static_cast<uint16_t>(value); };
    const layer_proof::Product product{
        narrow(m), narrow(n), narrow(k),
        narrow(float_sums ? VK_COMPONENT_TYPE_FLOAT32_KHR : VK_COMPONENT_TYPE_FLOAT16_KHR)};
    return {.backend = backend,
            .any_matrix_shape = backend == engine::Backend::coopmat,
            .instance_loader = disguised_loader({require_lavapipe, other.driver, other.claimed_lanes, product}),
            .device_loader = widened};
}

}  // namespace d4r::test
