#include "tests/runtime/faults/driver.hpp"

#include <tuple>
#include <utility>

#include "tools/gpu/interposer.hpp"

namespace d4r::ngx {
namespace {

constexpr uint32_t hollow_spirv[] = {
#include "hollow.inc"
};

FaultyDriver* current = nullptr;

}  // namespace

struct FaultyDriver::Hook {
    template <test::FunctionName name, typename Result, typename... Arguments>
    static Result call(Result (*real)(Arguments...), Arguments... arguments) {
        if (current == nullptr) return real(arguments...);
        if constexpr (name.view() == "vkCmdCopyQueryPoolResults") {
            const auto [cmd, pool, first, count, buffer, offset, stride, flags] = std::tuple(arguments...);
            if (current->timestamps.empty()) return real(arguments...);
            const auto update = reinterpret_cast<PFN_vkCmdUpdateBuffer>(
                vkGetInstanceProcAddr(volkGetLoadedInstance(), "vkCmdUpdateBuffer"));
            update(cmd, buffer, offset, count * stride, current->timestamps.data());
        } else if constexpr (std::is_void_v<Result>) {
            if constexpr (name.view().starts_with("vkDestroy") || name.view() == "vkFreeMemory") {
                forget(name.view(), std::get<1>(std::tuple(arguments...)));
            }
            real(arguments...);
        } else {
            if (const VkResult failure = verdict(name.view()); failure != VK_SUCCESS) return failure;
            const VkResult result = perform(real, arguments...);
            if (result == VK_SUCCESS && name.view().starts_with("vkCreate")) {
                const std::scoped_lock lock(current->mutex_);
                ++current->holdings_[kind(name.view())];
            }
            return result;
        }
    }

    static std::string kind(std::string_view function) {
        if (function == "vkCreateComputePipelines") return "Pipeline";
        return std::string(function.substr(function.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", sizeof "vk")));
    }

    static VkResult verdict(std::string_view function) {
        const std::scoped_lock lock(current->mutex_);
        ++current->calls_[function];
        if (current->failed_) return current->failure_ == VK_ERROR_DEVICE_LOST ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
        if (!current->calls_left_ || (*current->calls_left_)-- > 0) return VK_SUCCESS;
        current->failed_ = function;
        return current->failure_;
    }

    template <typename Handle>
    static void forget(std::string_view function, Handle handle) {
        const std::scoped_lock lock(current->mutex_);
        if (handle == VK_NULL_HANDLE) return;
        if constexpr (std::is_same_v<Handle, VkDeviceMemory>) {
            current->holdings_["bytes"] -= current->memory_[handle];
        } else {
            --current->holdings_[kind(function)];
        }
    }

    template <typename... Arguments>
    static VkResult perform(VkResult (*real)(Arguments...), Arguments... arguments) {
        return real(arguments...);
    }

    static VkResult perform(PFN_vkAllocateMemory real, VkDevice device, const VkMemoryAllocateInfo* info,
                            const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
        const VkResult result = real(device, info, allocator, memory);
        const std::scoped_lock lock(current->mutex_);
        if (result == VK_SUCCESS) {
            current->holdings_["bytes"] += current->memory_[*memory] = static_cast<int64_t>(info->allocationSize);
        }
        return result;
    }

    static VkResult perform(PFN_vkCreateShaderModule real, VkDevice device, const VkShaderModuleCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkShaderModule* module) {
        const VkShaderModuleCreateInfo hollow{
            .sType = info->sType, .codeSize = sizeof hollow_spirv, .pCode = hollow_spirv};
        return real(device, current->kernels_ == Kernels::hollow ? &hollow : info, allocator, module);
    }

    static VkResult perform(PFN_vkCreatePipelineCache real, VkDevice device, const VkPipelineCacheCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkPipelineCache* cache) {
        const VkPipelineCacheCreateInfo empty{.sType = info->sType};
        const VkResult result = real(device, &empty, allocator, cache);
        const std::scoped_lock lock(current->mutex_);
        std::string& data = current->caches_[*cache] = std::string(sizeof(VkPipelineCacheHeaderVersionOne), 'h');
        if (info->initialDataSize != 0) {
            data.assign(static_cast<const char*>(info->pInitialData), info->initialDataSize);
            current->cache_data_given.push_back(data);
        }
        return result;
    }

    static VkResult perform(PFN_vkCreateComputePipelines real, VkDevice device, VkPipelineCache cache, uint32_t count,
                            const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                            VkPipeline* pipelines) {
        std::unique_lock lock(current->mutex_);
        std::string no_cache;
        std::string& data = cache == VK_NULL_HANDLE ? no_cache : current->caches_.at(cache);
        if (data.find(current->cache_line) == std::string::npos) {
            data += current->cache_line;
            ++current->compiled;
        }
        lock.unlock();
        return real(device, cache, count, infos, allocator, pipelines);
    }

    static VkResult perform(PFN_vkGetPipelineCacheData /*real*/, VkDevice /*device*/, VkPipelineCache cache,
                            size_t* size, void* data) {
        const std::scoped_lock lock(current->mutex_);
        const std::string& held = current->caches_.at(cache);
        *size = data == nullptr ? held.size() : held.copy(static_cast<char*>(data), *size);
        return *size == held.size() ? VK_SUCCESS : VK_INCOMPLETE;
    }
};

FaultyDriver::FaultyDriver(Kernels kernels) : kernels_(kernels) {
    current = this;
}

FaultyDriver::~FaultyDriver() {
    current = nullptr;
}

client::VulkanLoaders FaultyDriver::loaders() {
    test::Interposer<Hook>::next = vkGetDeviceProcAddr;
    return {.device = test::Interposer<Hook>::get_device_proc_addr};
}

void FaultyDriver::fail_after(int calls, VkResult result) {
    const std::scoped_lock lock(mutex_);
    calls_left_ = calls;
    failure_ = result;
    failed_.reset();
}

std::optional<std::string> FaultyDriver::heal() {
    const std::scoped_lock lock(mutex_);
    calls_left_.reset();
    return std::exchange(failed_, std::nullopt);
}

FaultyDriver::Holdings FaultyDriver::holdings() const {
    const std::scoped_lock lock(mutex_);
    Holdings held = holdings_;
    std::erase_if(held, [](const auto& entry) { return entry.second == 0; });
    return held;
}

int FaultyDriver::calls_of(std::string_view function) const {
    const std::scoped_lock lock(mutex_);
    return calls_.contains(function) ? calls_.at(function) : 0;
}

}  // namespace d4r::ngx
