#include "engine/base/embedded.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

/// As in shaders/meson.build, the best first.
constexpr std::array<std::pair<std::string_view, Needs>, 4> shader_forms{
    {{"_floatsums", need::matrices | need::float_sums},
     {"_matrices", need::matrices},
     {"_halves", need::halves},
     {"_floats", 0}}};

[[noreturn]] void refuse_missing(std::string_view name) {
    throw Error(Fault::platform, "this build lacks its file " + std::string(name));
}

}  // namespace

std::span<const uint32_t> shader(std::string_view name, const Capabilities& caps) {
    const std::span<const EmbeddedFile> files = embedded_shaders();
    for (const auto& [suffix, needs] : shader_forms) {
        const auto file = std::ranges::find(files, std::string(name).append(suffix), &EmbeddedFile::name);
        if (file != files.end() && caps.meet(needs)) {
            return file->words;
        }
    }
    refuse_missing(name);
}

std::string storing_kernel(std::string_view name, const vk::Context& context) {
    return std::string(name).append(context.has_format_features2() ? "" : "_typed");
}

std::span<const std::byte> model_file(Preset preset) {
    constexpr std::array<std::string_view, 5> names{"e", "f-native", "f-3x", "m", "lite"};
    const std::string_view name = names.at(static_cast<size_t>(preset));
    const std::span<const EmbeddedFile> files = embedded_models();
    const auto file = std::ranges::find(files, name, &EmbeddedFile::name);
    if (file == files.end()) {
        refuse_missing(name);
    }
    return std::as_bytes(file->words).first(file->bytes);
}

}  // namespace d4r::engine
