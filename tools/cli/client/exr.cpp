#include "client/exr.hpp"

#include <fmt/format.h>
#include <tinyexr.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "client/files.hpp"

namespace d4r::client {
namespace {

constexpr uint64_t max_header_bytes = 1U << 20U;
constexpr uint64_t version_bytes = 8;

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

/// A file in memory whose header has been found to be as the caller expects.
class ExrFile {
public:
    ExrFile(std::filesystem::path path, Size size, ChannelNames channels)
        : path_(std::move(path)),
          size_(size),
          bytes_(read_file(path_, max_header_bytes + (size.pixels() * max_exr_channels * sizeof(float)))) {
        parse_header();
        check_size();
        check_whole();
        for (const std::string_view name : channels) {
            wanted_.push_back(find_channel(name));
        }
    }

    Image decode() {
        for (const size_t channel : wanted_) {
            header_.requested_pixel_types[channel] = TINYEXR_PIXELTYPE_FLOAT;
        }
        // The line order only says how the chunks lie in the file, but tinyexr would turn the picture over for it.
        header_.line_order = 0;
        OwnedImage planes;
        const char* message = nullptr;
        if (LoadEXRImageFromMemory(&planes, &header_, bytes_.data(), bytes_.size(), &message) != TINYEXR_SUCCESS) {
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

    /// Finds a cut-off file without decoding it. A table of chunk offsets runs from the header to the first chunk,
    /// and a chunk is its row number, its byte count and its bytes.
    void check_whole() const {
        uint64_t entry = version_bytes + header_.header_len;
        for (uint64_t table_end = UINT64_MAX; entry < table_end; entry += sizeof(uint64_t)) {
            const auto chunk = number_at<uint64_t>(entry);
            if (chunk <= entry) {  // writers fill in the table last
                throw FileError(path_, "is truncated");
            }
            require_bytes(chunk, 2 * sizeof(uint32_t));
            require_bytes(chunk + (2 * sizeof(uint32_t)), number_at<uint32_t>(chunk + sizeof(uint32_t)));
            table_end = std::min(table_end, chunk);
        }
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
    std::vector<uint8_t> bytes_;
    OwnedHeader header_;
    std::vector<size_t> wanted_;
};

}  // namespace

void check_exr(const std::filesystem::path& path, Size size, ChannelNames channels) {
    const ExrFile checked(path, size, channels);
}

Image read_exr(const std::filesystem::path& path, Size size, ChannelNames channels) {
    return ExrFile(path, size, channels).decode();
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
