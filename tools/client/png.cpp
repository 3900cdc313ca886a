#include "tools/client/png.hpp"

#include <stb/stb_image_write.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tools/client/files.hpp"

namespace d4r::client {

void write_png(const std::filesystem::path& path, const Image& image) {
    std::vector<uint8_t> pixels(image.values().size());
    std::ranges::transform(image.values(), pixels.begin(), [](float value) {
        return static_cast<uint8_t>(std::lround(std::clamp(value, 0.0F, 1.0F) * 255));
    });
    std::vector<uint8_t> encoded;
    const auto append = [](void* context, void* data, int count) {
        auto& sink = *static_cast<std::vector<uint8_t>*>(context);
        sink.insert(sink.end(), static_cast<uint8_t*>(data), static_cast<uint8_t*>(data) + count);
    };
    if (stbi_write_png_to_func(append, &encoded, static_cast<int>(image.size().width),
                               static_cast<int>(image.size().height), static_cast<int>(image.channels()), pixels.data(),
                               0) == 0) {
        throw FileError(path, "cannot be encoded");
    }
    write_file(path, encoded);
}

}  // namespace d4r::client
