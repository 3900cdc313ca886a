#include <zstd.h>

#include <algorithm>
#include <sstream>

#include "runtime/capture/compression.hpp"
#include "runtime/capture/description.hpp"
#include "runtime/capture/reader.hpp"
#include "runtime/capture/texel_layout.hpp"
#include "tests/fuzz/targets.hpp"

namespace d4r::fuzz {
namespace {

using namespace runtime::capture;

/// Valid images may be far larger, and would only slow the search.
constexpr uint64_t most_image_bytes = 64 << 10;

uint64_t bytes_of(const Image& image) {
    return texel_layout(image.format)->bytes_of(image.size);
}

/// A frame without zstd's optional checksum, so that changed bytes are decoded and not just refused.
std::string compress_unchecked(std::span<const std::byte> texels, uint32_t /*texel_bytes*/) {
    std::string stored(ZSTD_compressBound(texels.size()), '\0');
    stored.resize(ZSTD_compress(stored.data(), stored.size(), texels.data(), texels.size(), 1));
    return stored;
}

/// The calls as a file, with made-up texels.
std::string write(std::span<const Call> calls, decltype(&compress) compressor) {
    std::string file = file_header();
    for (Call call : calls) {
        std::string stored;
        for (Image& image : call.images) {
            Texels texels(bytes_of(image));
            std::ranges::generate(texels, [i = 0]() mutable { return static_cast<std::byte>(i++ % 23); });
            const std::string frame = compressor(texels, texel_layout(image.format)->bytes);
            image.stored_bytes = static_cast<uint32_t>(frame.size());
            stored += frame;
        }
        file += describe(call) + stored;
    }
    return file;
}

/// Real captures are too large to search quickly. This one has every kind of call, value and texel encoding.
std::vector<Bytes> seeds() {
    const auto image = [](Role role, VkFormat format) { return Image{role, format, format, {9, 6}, {1, 2}, {8, 3}}; };
    const Values values{{"Width", 8U}, {"Jitter.Offset.X", 0.25F}, {"name", "text"}};
    const std::array calls{
        Call{.kind = Kind::init, .notes = values},
        Call{.kind = Kind::create, .feature = 1, .parameters = values, .in_force = values},
        Call{
            .kind = Kind::evaluate,
            .feature = 1,
            .images = {image(Role::colour, VK_FORMAT_B10G11R11_UFLOAT_PACK32), image(Role::depth, VK_FORMAT_R32_SFLOAT),
                       image(Role::motion, VK_FORMAT_R16G16_SNORM), image(Role::output, VK_FORMAT_R16G16B16A16_SFLOAT),
                       image(Role::bias_current, VK_FORMAT_R8_UNORM)}},
        Call{.kind = Kind::query, .refused = true},
        Call{.kind = Kind::release, .feature = 1},
        Call{.kind = Kind::end}};
    std::vector<Bytes> files;
    for (const auto compressor : {compress, compress_unchecked}) {
        const std::string file = write(calls, compressor);
        files.emplace_back(file.begin(), file.end());
    }
    files.push_back(files.back());
    files.back()[magic.size()] = 1;  // through the migration
    return files;
}

void read_texels(Reader& reader) {
    for (size_t call = 0; call < reader.calls().size(); ++call) {
        for (const Image& image : reader.calls()[call].images) {
            if (image.stored_bytes == 0 || bytes_of(image) > most_image_bytes) continue;
            const Texels texels = reader.texels(call, image.role);
            expect(texels.size() == bytes_of(image), "the texels fill the image");
            const TexelLayout& layout = *texel_layout(image.format);
            for (size_t channel = 0; channel < layout.bits.size(); ++channel) {
                std::ignore = layout.decode(std::span(texels).last(layout.bytes), channel);
            }
        }
    }
}

bool accepts(std::span<const uint8_t> bytes) {
    std::istringstream stream(std::string(bytes.begin(), bytes.end()));
    try {
        Reader reader(stream);
        for (const Call& call : reader.calls()) {
            const std::string written = describe(call);
            expect(describe(parse_description(written.substr(sizeof(uint32_t)), format_version)) == written,
                   "a call that was read can be written and read again");
        }
        read_texels(reader);
        return true;
    } catch (const FormatError&) {
        return false;
    }
}

}  // namespace

const Target capture{"capture", seeds, accepts};

}  // namespace d4r::fuzz
