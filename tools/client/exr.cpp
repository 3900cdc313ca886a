#include "tools/client/exr.hpp"

#include <fmt/format.h>
#include <tinyexr.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "tools/client/files.hpp"

namespace d4r::client {
namespace {

constexpr uint64_t max_header_bytes = 1U << 20U;
constexpr uint64_t version_bytes = 8;
constexpr int64_t max_origin = 1U << 20U;

/// Owns one of tinyexr's C structures.
template <typename T, void (*Init)(T*), int (*Free)(T*)>
struct Owned : T {
    Owned() : T{} { Init(this); }
    ~Owned() { Free(this); }
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
};
using OwnedHeader = Owned<EXRHeader, InitEXRHeader, FreeEXRHeader>;
using OwnedImage = Owned<EXRImage, InitEXRImage, FreeEXRImage>;

/// The first line of a message from tinyexr, which this frees.
std::string take_message(const char* message) {
    const std::unique_ptr<const char, decltype(&FreeEXRErrorMessage)> owner(message, FreeEXRErrorMessage);
    return message == nullptr ? "no reason given" : std::string(message, std::strcspn(message, "\n"));
}

uint32_t rows_per_chunk(int compression) {
    switch (compression) {
    case TINYEXR_COMPRESSIONTYPE_ZIP: return 16;
    case TINYEXR_COMPRESSIONTYPE_PIZ: return 32;
    default: return 1;
    }
}

/// A file in memory, or the start of one, whose header has been found to be as the caller expects.
class ExrFile {
public:
    ExrFile(std::span<const uint8_t> bytes, std::filesystem::path path, Size size, ChannelNames channels)
        : path_(std::move(path)), size_(size), bytes_(bytes) {
        parse_header();
        check_size();
        for (const std::string_view name : channels) {
            wanted_.push_back(find_channel(name));
        }
    }

    Image decode() {
        check_whole();
        for (const size_t channel : wanted_) {
            header_.requested_pixel_types[channel] = TINYEXR_PIXELTYPE_FLOAT;
        }
        // The line order only says how the chunks lie in the file, but tinyexr would turn the picture over for it.
        header_.line_order = 0;
        OwnedImage planes;
        const char* message = nullptr;
        if (LoadEXRImageFromMemory(&planes, &header_, bytes_.data(), bytes_.size(), &message) != TINYEXR_SUCCESS) {
            InitEXRImage(&planes);  // tinyexr has freed them, and left its pointers
            throw FileError(path_, "is damaged: " + take_message(message));
        }
        Image image(size_, static_cast<uint32_t>(wanted_.size()));
        for (size_t channel = 0; channel < wanted_.size(); ++channel) {
            const auto* plane = reinterpret_cast<const float*>(planes.images[wanted_[channel]]);
            for (size_t pixel = 0; pixel < size_.pixels(); ++pixel) {
                image.values()[(pixel * wanted_.size()) + channel] = plane[pixel];
            }
        }
        return image;
    }

    /// Finds a cut-off file without decoding it, and one whose chunks would leave rows unwritten. A table of chunk
    /// offsets follows the header, top row first. A chunk is its row number, its byte count and its bytes.
    void check_whole() const {
        const uint32_t rows = rows_per_chunk(header_.compression_type);
        const uint32_t chunks = (size_.height + rows - 1) / rows;
        if (header_.chunk_count > 0 && std::cmp_not_equal(header_.chunk_count, chunks)) {
            throw FileError(path_, "is damaged: its chunk count does not fit its height");
        }
        for (uint32_t index = 0; index < chunks; ++index) {
            const uint64_t entry = version_bytes + header_.header_len + (index * sizeof(uint64_t));
            const auto chunk = number_at<uint64_t>(entry);
            if (chunk <= entry) {  // writers fill in the table last
                throw FileError(path_, "is truncated");
            }
            require_bytes(chunk, 2 * sizeof(uint32_t));
            require_bytes(chunk + (2 * sizeof(uint32_t)), number_at<uint32_t>(chunk + sizeof(uint32_t)));
            if (number_at<int32_t>(chunk) != int64_t{header_.data_window.min_y} + (index * rows)) {
                throw FileError(path_, fmt::format("is damaged: row {} is missing", index * rows));
            }
        }
    }

private:
    void parse_header() {
        EXRVersion version{};
        if (ParseEXRVersionFromMemory(&version, bytes_.data(), bytes_.size()) != TINYEXR_SUCCESS) {
            throw FileError(path_, bytes_.empty() ? "is empty" : "is not an OpenEXR file");
        }
        if (version.tiled != 0 || version.multipart != 0 || version.non_image != 0) {
            throw FileError(path_, "is tiled, deep or multi-part; save it as a scanline image");
        }
        const char* message = nullptr;
        if (ParseEXRHeaderFromMemory(&header_, &version, bytes_.data(), bytes_.size(), &message) != TINYEXR_SUCCESS) {
            throw FileError(path_, "has a truncated or unsupported header: " + take_message(message));
        }
        if (header_.tiled != 0) {
            throw FileError(path_, "is damaged: it has both scanlines and tiles");
        }
        if (header_.num_channels > max_exr_channels) {
            throw FileError(path_,
                            fmt::format("has {} channels; the limit is {}", header_.num_channels, max_exr_channels));
        }
    }

    void check_size() const {
        const EXRBox2i& window = header_.data_window;
        const int64_t width = int64_t{window.max_x} - window.min_x + 1;
        const int64_t height = int64_t{window.max_y} - window.min_y + 1;
        if (std::cmp_not_equal(width, size_.width) || std::cmp_not_equal(height, size_.height)) {
            throw FileError(path_, fmt::format("is {}x{}, not {}", width, height, to_string(size_)));
        }
        if (std::max(std::abs(int64_t{window.min_x}), std::abs(int64_t{window.min_y})) > max_origin) {
            throw FileError(path_, fmt::format("starts more than {} pixels from (0, 0)", max_origin));
        }
    }

    void require_bytes(uint64_t offset, uint64_t count) const {
        if (offset > bytes_.size() || count > bytes_.size() - offset) {
            throw FileError(path_, "is truncated");
        }
    }

    template <typename T>
    [[nodiscard]] T number_at(uint64_t offset) const {
        require_bytes(offset, sizeof(T));
        T number{};
        std::memcpy(&number, &bytes_[offset], sizeof(T));
        return number;
    }

    [[nodiscard]] size_t find_channel(std::string_view name) const {
        const std::span channels(header_.channels, static_cast<size_t>(header_.num_channels));
        const auto found =
            std::ranges::find_if(channels, [&](const EXRChannelInfo& info) { return name == std::data(info.name); });
        if (found == channels.end()) {
            throw FileError(path_, fmt::format("has no channel '{}'", name));
        }
        if (found->pixel_type == TINYEXR_PIXELTYPE_UINT || found->x_sampling != 1 || found->y_sampling != 1) {
            throw FileError(path_, fmt::format("channel '{}' must hold a half or float for every pixel", name));
        }
        return static_cast<size_t>(found - channels.begin());
    }

    std::filesystem::path path_;
    Size size_;
    std::span<const uint8_t> bytes_;
    OwnedHeader header_;
    std::vector<size_t> wanted_;
};

/// A large file is judged by its header before all of it is read.
std::vector<uint8_t> read_bytes(const std::filesystem::path& path, Size size, ChannelNames channels) {
    std::vector<uint8_t> start(max_header_bytes);
    if (open_file(path).read(reinterpret_cast<char*>(start.data()), std::ssize(start))) {
        const ExrFile checked(start, path, size, channels);
    }
    return read_file(path, max_header_bytes + (size.pixels() * max_exr_channels * sizeof(float)));
}

}  // namespace

void check_exr(const std::filesystem::path& path, Size size, ChannelNames channels) {
    const std::vector<uint8_t> bytes = read_bytes(path, size, channels);
    ExrFile(bytes, path, size, channels).check_whole();
}

Image read_exr(const std::filesystem::path& path, Size size, ChannelNames channels) {
    return decode_exr(read_bytes(path, size, channels), path, size, channels);
}

Image decode_exr(std::span<const uint8_t> bytes, const std::filesystem::path& name, Size size, ChannelNames channels) {
    return ExrFile(bytes, name, size, channels).decode();
}

void write_exr(const std::filesystem::path& path, const Image& image, ChannelNames channels, ExrPrecision precision) {
    std::map<std::string_view, Image> planes;  // the format wants channels sorted by name
    for (uint32_t channel = 0; channel < channels.size(); ++channel) {
        planes.emplace(channels[channel], image.slice(channel, 1));
    }
    std::vector<EXRChannelInfo> infos;
    std::vector<unsigned char*> pointers;
    for (auto& [name, plane] : planes) {
        EXRChannelInfo& info = infos.emplace_back();
        std::ranges::copy(name.substr(0, sizeof(info.name) - 1), std::data(info.name));
        pointers.push_back(reinterpret_cast<unsigned char*>(plane.values().data()));
    }
    std::vector<int> given(planes.size(), TINYEXR_PIXELTYPE_FLOAT);
    std::vector<int> stored(planes.size(),
                            precision == ExrPrecision::half ? TINYEXR_PIXELTYPE_HALF : TINYEXR_PIXELTYPE_FLOAT);

    EXRHeader header{};
    InitEXRHeader(&header);
    header.num_channels = static_cast<int>(planes.size());
    header.channels = infos.data();
    header.pixel_types = given.data();
    header.requested_pixel_types = stored.data();
    header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;

    EXRImage source{};
    InitEXRImage(&source);
    source.num_channels = header.num_channels;
    source.images = pointers.data();
    source.width = static_cast<int>(image.size().width);
    source.height = static_cast<int>(image.size().height);

    unsigned char* bytes = nullptr;
    const char* message = nullptr;
    const size_t count = SaveEXRImageToMemory(&source, &header, &bytes, &message);
    const std::unique_ptr<unsigned char, void (*)(void*)> owner(bytes, std::free);
    if (count == 0) {
        throw FileError(path, "cannot be encoded: " + take_message(message));
    }
    write_file(path, {bytes, count});
}

}  // namespace d4r::client
