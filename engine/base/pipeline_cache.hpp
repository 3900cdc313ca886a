// Compiled pipelines on disk, a file for each; docs/formats.md describes the folder. With a file each, two games
// never have to merge their work, and what an old driver or release left behind ages out by itself.
#pragma once

#include "engine/base/pipeline.hpp"

#include <filesystem>

namespace d4r::engine::vk {

/// The driver's cache for the build of one pipeline. A fault of the disk or the cache only costs the time to compile.
class PipelineCache {
public:
    static constexpr uint32_t format_version = 1;
    static constexpr uint64_t max_file_bytes = 32U << 20U;
    /// Past either, the files that were used longest ago are deleted.
    static constexpr uint64_t max_folder_bytes = 256U << 20U;
    static constexpr size_t max_files = 1024;

    PipelineCache(const Context& context, const PipelineDesc& desc);

    /// Null if the context has no cache folder, or the driver would not make a cache.
    [[nodiscard]] VkPipelineCache handle() const { return cache_.get(); }
    /// Writes the file if the driver has added to the cache.
    void save() const;

private:
    void open(const Context& context, std::string_view data);

    std::filesystem::path file_;
    uint64_t key_ = 0;
    size_t known_bytes_ = sizeof(VkPipelineCacheHeaderVersionOne);
    Owned<VkPipelineCache, &VolkDeviceTable::vkDestroyPipelineCache> cache_;
};

}  // namespace d4r::engine::vk
