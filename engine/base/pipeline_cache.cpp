#include "engine/base/pipeline_cache.hpp"

#include <algorithm>
#include <fstream>
#include <random>

namespace d4r::engine::vk {
namespace {

namespace fs = std::filesystem;

/// Only such files are ever deleted: the player may have named a folder that holds others.
constexpr const char* extension = ".d4rp";

/// Drivers trust what they are given, and some crash on a damaged cache.
struct Header {
    std::array<char, 4> magic{'D', '4', 'R', 'P'};
    uint32_t version = PipelineCache::format_version;
    uint64_t key = 0;
    uint64_t checksum = 0;

    bool operator==(const Header&) const = default;
};

template <typename T>
std::string_view bytes_of(const T* values, size_t count = 1) {
    return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

uint64_t hash(std::string_view bytes) {
    return std::hash<std::string_view>()(bytes);
}

uint64_t key_of(const VkPhysicalDeviceProperties& gpu, const PipelineDesc& desc) {
    const std::array<uint64_t, 8> parts{gpu.vendorID,
                                        gpu.deviceID,
                                        gpu.driverVersion,
                                        hash(bytes_of(&gpu.pipelineCacheUUID)),
                                        hash(bytes_of(desc.spirv.data(), desc.spirv.size())),
                                        hash(bytes_of(desc.constants.data(), desc.constants.size())),
                                        desc.subgroup_size,
                                        desc.flags};
    return hash(bytes_of(&parts));
}

/// The driver's data, or nothing unless the file is whole and was written for this key.
std::string read_entry(const fs::path& file, uint64_t key) {
    std::error_code error;
    const uintmax_t size = fs::file_size(file, error);
    if (error || size <= sizeof(Header) || size > PipelineCache::max_file_bytes) {
        return {};
    }
    Header header;
    std::string data(size - sizeof header, '\0');
    std::ifstream stream(file, std::ios::binary);
    stream.read(reinterpret_cast<char*>(&header), sizeof header);
    stream.read(data.data(), static_cast<std::streamsize>(data.size()));
    if (!stream || header != Header{.key = key, .checksum = hash(data)}) {
        return {};
    }
    fs::last_write_time(file, fs::file_time_type::clock::now(), error);  // for trim()
    return data;
}

void write_entry(const fs::path& file, uint64_t key, std::string_view data) {
    std::error_code error;
    fs::create_directories(file.parent_path(), error);
    // A draft that a crash leaves behind ages out like any other file.
    const fs::path draft = fs::path(file).replace_extension(std::to_string(std::random_device()()) + extension);
    const Header header{.key = key, .checksum = hash(data)};
    std::ofstream stream(draft, std::ios::binary);
    stream << bytes_of(&header) << data;
    stream.close();
    if (stream) {
        fs::rename(draft, file, error);
    }
    fs::remove(draft, error);
}

void trim(const fs::path& folder) {
    struct Entry {
        fs::path file;
        fs::file_time_type used;
        uintmax_t bytes = 0;
    };
    std::vector<Entry> entries;
    std::error_code error;
    for (fs::directory_iterator item(folder, error); item != fs::directory_iterator(); item.increment(error)) {
        if (item->path().extension() == extension) {
            Entry entry{item->path(), item->last_write_time(error), item->file_size(error)};
            if (!error) {  // else another game has just deleted it
                entries.push_back(std::move(entry));
            }
        }
    }
    std::ranges::sort(entries, std::greater(), &Entry::used);
    uintmax_t bytes = 0;
    for (size_t i = 0; i < entries.size(); ++i) {
        bytes += entries[i].bytes;
        if (i >= PipelineCache::max_files || bytes > PipelineCache::max_folder_bytes) {
            fs::remove(entries[i].file, error);
        }
    }
}

}  // namespace

PipelineCache::PipelineCache(const Context& context, const PipelineDesc& desc) {
    if (context.cache_folder().empty()) {
        return;
    }
    key_ = key_of(context.properties().core, desc);
    file_ = fs::path(context.cache_folder()) / (std::to_string(key_) + extension);
    if (const std::string data = read_entry(file_, key_); !data.empty()) {
        open(context, data);
    }
    if (handle() == VK_NULL_HANDLE) {
        open(context, {});
    }
}

void PipelineCache::open(const Context& context, std::string_view data) {
    const VkPipelineCacheCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                         .initialDataSize = data.size(),
                                         .pInitialData = data.data()};
    VkPipelineCache cache = VK_NULL_HANDLE;
    if (context.api().vkCreatePipelineCache(context.device(), &info, nullptr, &cache) == VK_SUCCESS) {
        cache_ = {context, cache};
        known_bytes_ = data.empty() ? known_bytes_ : data.size();
    }
}

void PipelineCache::save() const {
    if (handle() == VK_NULL_HANDLE) {
        return;
    }
    size_t size = 0;
    const auto fetch = [&](char* data) {
        const Context& context = cache_.context();
        return context.api().vkGetPipelineCacheData(context.device(), handle(), &size, data) == VK_SUCCESS;
    };
    if (!fetch(nullptr) || size == known_bytes_ || size > max_file_bytes - sizeof(Header)) {
        return;
    }
    std::string data(size, '\0');
    if (fetch(data.data())) {
        write_entry(file_, key_, {data.data(), size});
        trim(file_.parent_path());
    }
}

}  // namespace d4r::engine::vk
