// Stands between the library and the driver, by way of the vkGetDeviceProcAddr that a game gives to Init.
#pragma once

#include <volk.h>

#include <algorithm>
#include <atomic>
#include <string_view>

namespace d4r::test {

/// A Vulkan function's name, as a template argument.
template <size_t size>
struct FunctionName {
    constexpr FunctionName(const char (&name)[size]) {  // NOLINT(google-explicit-constructor)
        std::ranges::copy(name, text);
    }
    [[nodiscard]] constexpr std::string_view view() const { return {text, size - 1}; }

    char text[size]{};
};

/// Each call of a listed function becomes `Hook::call<name>(real_function, arguments...)`. For one driver only.
template <typename Hook>
class Interposer {
public:
    static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice device, const char* name) {
        const PFN_vkVoidFunction real = next.load()(device, name);
#define D4R_WRAP(function) \
    if (real != nullptr && std::string_view(name) == #function) return Thunk<#function, PFN_##function>::wrap(real);
#define D4R_WRAP_OBJECT(object) D4R_WRAP(vkCreate##object) D4R_WRAP(vkDestroy##object)
        // clang-format off
        D4R_WRAP_OBJECT(Buffer) D4R_WRAP_OBJECT(BufferView) D4R_WRAP_OBJECT(Image) D4R_WRAP_OBJECT(ImageView)
        D4R_WRAP_OBJECT(Sampler) D4R_WRAP_OBJECT(ShaderModule) D4R_WRAP_OBJECT(PipelineCache)
        D4R_WRAP_OBJECT(PipelineLayout) D4R_WRAP_OBJECT(DescriptorSetLayout) D4R_WRAP_OBJECT(DescriptorPool)
        D4R_WRAP_OBJECT(QueryPool) D4R_WRAP_OBJECT(Event) D4R_WRAP_OBJECT(Fence) D4R_WRAP_OBJECT(CommandPool)
        D4R_WRAP(vkCreateComputePipelines) D4R_WRAP(vkDestroyPipeline) D4R_WRAP(vkGetPipelineCacheData)
        D4R_WRAP(vkAllocateMemory) D4R_WRAP(vkFreeMemory) D4R_WRAP(vkMapMemory)
        D4R_WRAP(vkBindBufferMemory) D4R_WRAP(vkBindImageMemory)
        D4R_WRAP(vkAllocateDescriptorSets) D4R_WRAP(vkUpdateDescriptorSets) D4R_WRAP(vkGetQueryPoolResults)
        D4R_WRAP(vkCmdPipelineBarrier) D4R_WRAP(vkCmdBindPipeline) D4R_WRAP(vkCmdBindDescriptorSets)
        D4R_WRAP(vkCmdPushConstants) D4R_WRAP(vkCmdDispatch) D4R_WRAP(vkCmdFillBuffer) D4R_WRAP(vkCmdCopyBuffer)
        D4R_WRAP(vkCmdResetQueryPool) D4R_WRAP(vkCmdWriteTimestamp) D4R_WRAP(vkCmdCopyQueryPoolResults)
        D4R_WRAP(vkDeviceWaitIdle) D4R_WRAP(vkQueueWaitIdle) D4R_WRAP(vkWaitForFences)
        // clang-format on
#undef D4R_WRAP_OBJECT
#undef D4R_WRAP
                                                                        return real;
    }

    /// The loader's own. Set it before Init.
    static inline std::atomic<PFN_vkGetDeviceProcAddr> next;

private:
    template <FunctionName name, typename Function>
    struct Thunk;

    template <FunctionName name, typename Result, typename... Arguments>
    struct Thunk<name, Result(VKAPI_PTR*)(Arguments...)> {
        static PFN_vkVoidFunction wrap(PFN_vkVoidFunction function) {
            real = reinterpret_cast<Result(VKAPI_PTR*)(Arguments...)>(function);
            return reinterpret_cast<PFN_vkVoidFunction>(&call);
        }
        static VKAPI_ATTR Result VKAPI_CALL call(Arguments... arguments) {
            return Hook::template call<name>(real.load(), arguments...);
        }

        static inline std::atomic<Result(VKAPI_PTR*)(Arguments...)> real;
    };
};

}  // namespace d4r::test
