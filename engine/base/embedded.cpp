#include "engine/base/embedded.hpp"

#include "engine/base/target.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

const EmbeddedFile& find(std::span<const EmbeddedFile> files, std::string_view name) {
    const auto file = std::ranges::find(files, name, &EmbeddedFile::name);
    if (file == files.end()) {
        throw Error(Fault::platform, "this build lacks its file " + std::string(name));
    }
    return *file;
}

}  // namespace

std::span<const uint32_t> shader(std::string_view name, Backend backend) {
    return find(embedded_shaders(), std::string(name) + "_" + std::string(backend_name(backend))).words;
}

std::span<const std::byte> model_file(Preset preset) {
    constexpr std::array<std::string_view, 5> names{"e", "f-native", "f-3x", "m", "lite"};
    const EmbeddedFile& file = find(embedded_models(), names.at(static_cast<size_t>(preset)));
    return std::as_bytes(file.words).first(file.bytes);
}

}  // namespace d4r::engine
