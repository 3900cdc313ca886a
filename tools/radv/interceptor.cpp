#include "tools/radv/interceptor.hpp"

#include "engine/base/context.hpp"
#include "engine/base/embedded.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <mutex>
#include <set>

namespace d4r::radv {

using engine::vk::check;

namespace {

/// An image view or a range of a buffer.
struct Resource {
    const void* handle = nullptr;
    uint64_t offset = 0;
    uint64_t bytes = 0;

    auto operator<=>(const Resource&) const = default;
};

/// The shader, its specialisation constants and its required subgroup size.
using KernelKey = std::tuple<std::string_view, std::map<uint32_t, uint32_t>, uint32_t>;

}  // namespace

struct Interceptor::State {
    State(const engine::BorrowedDevice& device, CompileOptions chosen) : driver(device), options(std::move(chosen)) {}

    engine::vk::Context driver;
    CompileOptions options;
    std::mutex mutex;  ///< the engine may build pipelines on several threads
    std::string prefix;
    std::map<VkShaderModule, const engine::EmbeddedFile*> modules;
    std::map<KernelKey, Kernel*> known;
    std::map<std::string, uint32_t> namesakes;
    std::deque<Kernel> kernels;

    std::map<const void*, uint64_t> sizes;  ///< of buffers, images and views
    std::map<std::pair<VkDescriptorSet, uint32_t>, Resource> descriptors;
    std::map<uint32_t, VkDescriptorSet> bound_sets;
    const Kernel* bound_kernel = nullptr;
    std::set<const void*> uploaded;
    Recording recording;
};

namespace {

Interceptor::State* state = nullptr;

const VolkDeviceTable& api() {
    return state->driver.api();
}

bool is_intel() {
    return engine::gpu_family(state->driver.properties().driver) == engine::GpuFamily::intel;
}

void read_statistics(const VkPipelineExecutableInfoKHR& executable, Kernel& kernel) {
    const auto query = api().vkGetPipelineExecutableStatisticsKHR;
    uint32_t count = 0;
    check(query(state->driver.device(), &executable, &count, nullptr), "count pipeline statistics");
    std::vector<VkPipelineExecutableStatisticKHR> all(count,
                                                      {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
    check(query(state->driver.device(), &executable, &count, all.data()), "read pipeline statistics");
    const auto value = [&](std::string_view name) {
        const auto found = std::ranges::find_if(all, [&](const auto& statistic) { return name == statistic.name; });
        if (found == all.end()) {
            throw std::runtime_error("the driver has no statistic named " + std::string(name));
        }
        return found->value.u64;
    };
    if (is_intel()) {
        kernel.vgprs = value("Max live registers");
        kernel.shared_bytes = value("Workgroup Memory Size");
        kernel.spills = value("Spills");
        kernel.scratch_bytes = value("Scratch Memory Size");
    } else {
        kernel.vgprs = value("VGPRs");
        kernel.sgprs = value("SGPRs");
        kernel.shared_bytes = value("LDS size");
        kernel.spills = value("Spilled SGPRs") + value("Spilled VGPRs");
        kernel.scratch_bytes = value("Scratch size");
        kernel.waves = value("Subgroups per SIMD");
    }

    const VkPipelineInfoKHR pipeline{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = executable.pipeline};
    VkPipelineExecutablePropertiesKHR properties{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
    count = 1;
    check(api().vkGetPipelineExecutablePropertiesKHR(state->driver.device(), &pipeline, &count, &properties),
          "read a pipeline's properties");
    kernel.wave_size = properties.subgroupSize;
}

std::string read_assembly(const VkPipelineExecutableInfoKHR& executable) {
    const auto query = api().vkGetPipelineExecutableInternalRepresentationsKHR;
    uint32_t count = 0;
    check(query(state->driver.device(), &executable, &count, nullptr), "count a pipeline's listings");
    std::vector<VkPipelineExecutableInternalRepresentationKHR> all(
        count, {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR});
    check(query(state->driver.device(), &executable, &count, all.data()), "size a pipeline's listings");
    const auto listing = std::ranges::find_if(all, [](const auto& one) { return one.name == std::string("Assembly"); });
    if (listing == all.end() || listing->dataSize == 0) {
        throw std::runtime_error("the driver gives no assembly");
    }
    std::string text(listing->dataSize, '\0');
    listing->pData = text.data();
    check(query(state->driver.device(), &executable, &count, all.data()), "read a pipeline's assembly");
    text.pop_back();
    return text;
}

void compile(VkComputePipelineCreateInfo info, Kernel& kernel) {
    info.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    if (!is_intel()) info.flags |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    VkPipelineExecutableInfoKHR executable{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR};
    check(
        api().vkCreateComputePipelines(state->driver.device(), VK_NULL_HANDLE, 1, &info, nullptr, &executable.pipeline),
        "build " + kernel.name);
    const engine::vk::Owned<VkPipeline, &VolkDeviceTable::vkDestroyPipeline> owner(state->driver, executable.pipeline);
    read_statistics(executable, kernel);
    kernel.compiled = true;
    if (is_intel()) return;
    const std::string assembly = read_assembly(executable);
    kernel.isa = read_isa(assembly);
    if (!state->options.listing.empty()) {
        std::ofstream file;
        file.exceptions(std::ios::failbit);
        file.open(state->options.listing / (kernel.name + ".s"));
        file << assembly;
    }
}

Kernel& find_or_compile(const VkComputePipelineCreateInfo& info) {
    std::map<uint32_t, uint32_t> constants;
    if (const VkSpecializationInfo* given = info.stage.pSpecializationInfo) {
        for (const VkSpecializationMapEntry& entry : std::span(given->pMapEntries, given->mapEntryCount)) {
            std::memcpy(&constants[entry.constantID], static_cast<const char*>(given->pData) + entry.offset,
                        sizeof(uint32_t));
        }
    }
    const auto* required = static_cast<const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo*>(info.stage.pNext);
    const engine::EmbeddedFile& shader = *state->modules.at(info.stage.module);
    const uint32_t lanes = required != nullptr ? required->requiredSubgroupSize : 0;
    Kernel*& kernel = state->known[{shader.name, constants, lanes}];
    if (kernel == nullptr) {
        const std::string stem = state->prefix + "." + std::string(shader.name);
        kernel = &state->kernels.emplace_back(Kernel{.name = stem + "." + std::to_string(state->namesakes[stem]++),
                                                     .facts = read_spirv(shader.words, constants),
                                                     .constants = constants,
                                                     .required_lanes = lanes});
        if (kernel->name.find(state->options.only) != std::string::npos) {
            compile(info, *kernel);
        }
    }
    return *kernel;
}

VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkShaderModule* module) {
    const std::scoped_lock lock(state->mutex);
    const VkResult result = api().vkCreateShaderModule(device, info, allocator, module);
    const auto shaders = engine::embedded_shaders();
    const auto shader = std::ranges::find(shaders, info->pCode, [](const auto& file) { return file.words.data(); });
    if (shader == shaders.end()) {
        throw std::runtime_error("the engine uses a shader that is not embedded");
    }
    state->modules[*module] = &*shader;
    return result;
}

VkResult create_pipelines(VkDevice /*device*/, VkPipelineCache /*cache*/, uint32_t count,
                          const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* /*allocator*/,
                          VkPipeline* pipelines) {
    const std::scoped_lock lock(state->mutex);
    for (uint32_t i = 0; i < count; ++i) {
        pipelines[i] = reinterpret_cast<VkPipeline>(&find_or_compile(infos[i]));
    }
    return VK_SUCCESS;
}

void destroy_pipeline(VkDevice /*device*/, VkPipeline /*pipeline*/, const VkAllocationCallbacks* /*allocator*/) {}

VkResult create_buffer(VkDevice device, const VkBufferCreateInfo* info, const VkAllocationCallbacks* allocator,
                       VkBuffer* buffer) {
    const VkResult result = api().vkCreateBuffer(device, info, allocator, buffer);
    state->sizes[*buffer] = info->size;
    return result;
}

VkResult create_view(VkDevice device, const VkImageViewCreateInfo* info, const VkAllocationCallbacks* allocator,
                     VkImageView* view) {
    const VkResult result = api().vkCreateImageView(device, info, allocator, view);
    VkMemoryRequirements requirements{};
    api().vkGetImageMemoryRequirements(device, info->image, &requirements);
    state->sizes[*view] = requirements.size;
    return result;
}

void update_sets(VkDevice device, uint32_t count, const VkWriteDescriptorSet* writes, uint32_t copy_count,
                 const VkCopyDescriptorSet* copies) {
    for (const VkWriteDescriptorSet& write : std::span(writes, count)) {
        Resource& resource = state->descriptors[{write.dstSet, write.dstBinding}];
        if (write.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
            write.descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER) {
            const auto [buffer, offset, range] = *write.pBufferInfo;
            resource = {buffer, offset, range == VK_WHOLE_SIZE ? state->sizes[buffer] - offset : range};
        } else if (write.pImageInfo != nullptr) {
            resource = {write.pImageInfo->imageView, 0, state->sizes[write.pImageInfo->imageView]};
        }
    }
    api().vkUpdateDescriptorSets(device, count, writes, copy_count, copies);
}

void bind_sets(VkCommandBuffer /*cmd*/, VkPipelineBindPoint /*point*/, VkPipelineLayout /*layout*/, uint32_t first,
               uint32_t count, const VkDescriptorSet* sets, uint32_t /*offset_count*/, const uint32_t* /*offsets*/) {
    for (uint32_t i = 0; i < count; ++i) {
        state->bound_sets[first + i] = sets[i];
    }
}

void bind_pipeline(VkCommandBuffer /*cmd*/, VkPipelineBindPoint /*point*/, VkPipeline pipeline) {
    state->bound_kernel = reinterpret_cast<const Kernel*>(pipeline);
}

void copy_buffer(VkCommandBuffer /*cmd*/, VkBuffer /*from*/, VkBuffer to, uint32_t count, const VkBufferCopy* regions) {
    state->uploaded.insert(to);
    for (const VkBufferCopy& region : std::span(regions, count)) {
        state->recording.uploaded_bytes += region.size;
    }
}

void dispatch(VkCommandBuffer /*cmd*/, uint32_t x, uint32_t y, uint32_t z) {
    Dispatch seen{state->bound_kernel, uint64_t{x} * y * z};
    std::set<Resource> counted;
    for (const Binding& binding : seen.kernel->facts.bindings) {
        const Resource& resource = state->descriptors[{state->bound_sets[binding.set], binding.number}];
        if (!state->uploaded.contains(resource.handle) && counted.insert(resource).second) {
            seen.bytes += resource.bytes;
        }
    }
    state->recording.dispatches.push_back(seen);
}

/// The template's argument checks the function's type.
template <typename Function>
PFN_vkVoidFunction entry(Function function) {
    return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice device, const char* name) {
    static const std::map<std::string_view, PFN_vkVoidFunction> ours{
        {"vkCreateShaderModule", entry<PFN_vkCreateShaderModule>(create_module)},
        {"vkCreateComputePipelines", entry<PFN_vkCreateComputePipelines>(create_pipelines)},
        {"vkDestroyPipeline", entry<PFN_vkDestroyPipeline>(destroy_pipeline)},
        {"vkCreateBuffer", entry<PFN_vkCreateBuffer>(create_buffer)},
        {"vkCreateImageView", entry<PFN_vkCreateImageView>(create_view)},
        {"vkUpdateDescriptorSets", entry<PFN_vkUpdateDescriptorSets>(update_sets)},
        {"vkCmdBindDescriptorSets", entry<PFN_vkCmdBindDescriptorSets>(bind_sets)},
        {"vkCmdBindPipeline", entry<PFN_vkCmdBindPipeline>(bind_pipeline)},
        {"vkCmdCopyBuffer", entry<PFN_vkCmdCopyBuffer>(copy_buffer)},
        {"vkCmdDispatch", entry<PFN_vkCmdDispatch>(dispatch)},
    };
    const auto found = ours.find(name);
    return found != ours.end() ? found->second : state->driver.borrowed().get_device_proc_addr(device, name);
}

}  // namespace

Interceptor::Interceptor(const engine::BorrowedDevice& device, CompileOptions options)
    : state_(std::make_unique<State>(device, std::move(options))) {
    state = state_.get();
}

Interceptor::~Interceptor() {
    state = nullptr;
}

engine::BorrowedDevice Interceptor::borrowed() const {
    engine::BorrowedDevice device = state_->driver.borrowed();
    device.get_device_proc_addr = get_device_proc_addr;
    device.compile_threads = 1;  // kernels are numbered as they come
    return device;
}

engine::BorrowedDevice Interceptor::borrowed_before_1_3() const {
    engine::BorrowedDevice device = borrowed();
    device.get_device_proc_addr = [](VkDevice handle, const char* name) {
        return std::string_view(name).ends_with("Buffer2") ? nullptr : get_device_proc_addr(handle, name);
    };
    return device;
}

void Interceptor::set_prefix(std::string prefix) {
    state_->prefix = std::move(prefix);
}

Recording Interceptor::take_recording() {
    state_->uploaded.clear();
    return std::exchange(state_->recording, {});
}

const std::deque<Kernel>& Interceptor::kernels() const {
    return state_->kernels;
}

}  // namespace d4r::radv
