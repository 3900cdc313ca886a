// A sequence's images. Of the compressions only ZIP has a checksum, and the others reach the code behind it.
#include "tools/client/exr.hpp"

#include <tinyexr.h>

#include <memory>

#include "tests/fuzz/targets.hpp"
#include "tools/client/error.hpp"

namespace d4r::fuzz {
namespace {

/// Two chunks of the compression with the tallest, and wide enough for each to make the file smaller.
constexpr client::Size size{24, 34};

Bytes encode(int compression, int pixel_type) {
    std::vector<float> plane(size.pixels());
    for (size_t i = 0; i < plane.size(); ++i) plane[i] = i % 97 == 0 ? 0.5F : 0;
    std::array<EXRChannelInfo, 4> channels{{{.name = "A"}, {.name = "B"}, {.name = "G"}, {.name = "R"}}};
    std::vector<int> given(channels.size(), TINYEXR_PIXELTYPE_FLOAT);
    std::vector<int> stored(channels.size(), pixel_type);
    std::vector planes(channels.size(), reinterpret_cast<unsigned char*>(plane.data()));

    EXRHeader header{};
    header.num_channels = channels.size();
    header.channels = channels.data();
    header.pixel_types = given.data();
    header.requested_pixel_types = stored.data();
    header.compression_type = compression;
    EXRImage image{};
    image.num_channels = header.num_channels;
    image.images = planes.data();
    image.width = size.width;
    image.height = size.height;

    unsigned char* bytes = nullptr;
    const size_t count = SaveEXRImageToMemory(&image, &header, &bytes, nullptr);
    const std::unique_ptr<unsigned char, void (*)(void*)> owner(bytes, std::free);
    return {bytes, bytes + count};
}

std::vector<Bytes> seeds() {
    std::vector<Bytes> files{encode(TINYEXR_COMPRESSIONTYPE_NONE, TINYEXR_PIXELTYPE_HALF)};
    for (const int compression : {TINYEXR_COMPRESSIONTYPE_RLE, TINYEXR_COMPRESSIONTYPE_ZIPS,
                                  TINYEXR_COMPRESSIONTYPE_ZIP, TINYEXR_COMPRESSIONTYPE_PIZ}) {
        for (const int type : {TINYEXR_PIXELTYPE_HALF, TINYEXR_PIXELTYPE_FLOAT})
            files.push_back(encode(compression, type));
    }
    return files;
}

bool accepts(std::span<const uint8_t> bytes) {
    try {
        const client::Image image = client::decode_exr(bytes, "image.exr", size, client::rgb_channels);
        expect(image.size() == size && image.channels() == 3, "the image is the one asked for");
        return true;
    } catch (const client::Error&) {
        return false;
    }
}

}  // namespace

const Target exr{"exr", seeds, accepts};

}  // namespace d4r::fuzz
