#include "runtime/capture/compression.hpp"

#include <zstd.h>

#include <memory>
#include <new>

namespace d4r::runtime::capture {
namespace {

/// The game waits whenever compression falls behind, so speed counts for more than size.
constexpr int level = 1;

// Neighbours share their high bytes and rarely their low ones, so each compresses better among its own kind.
Texels to_planes(std::span<const std::byte> texels, size_t texel_bytes) {
    Texels planes(texels.size());
    const size_t count = texels.size() / texel_bytes;
    for (size_t plane = 0; plane < texel_bytes; ++plane) {
        std::byte* target = planes.data() + plane * count;
        for (size_t texel = 0; texel < count; ++texel) target[texel] = texels[texel * texel_bytes + plane];
    }
    return planes;
}

Texels from_planes(std::span<const std::byte> planes, size_t texel_bytes) {
    Texels texels(planes.size());
    const size_t count = planes.size() / texel_bytes;
    for (size_t plane = 0; plane < texel_bytes; ++plane) {
        std::byte* target = texels.data() + plane;
        for (size_t texel = 0; texel < count; ++texel) target[texel * texel_bytes] = planes[plane * count + texel];
    }
    return texels;
}

}  // namespace

std::string compress(std::span<const std::byte> texels, uint32_t texel_bytes) {
    const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);

    const Texels planes = to_planes(texels, texel_bytes);
    std::string stored(ZSTD_compressBound(planes.size()), '\0');
    const size_t bytes = ZSTD_compress2(context.get(), stored.data(), stored.size(), planes.data(), planes.size());
    if (ZSTD_isError(bytes)) throw std::runtime_error(std::string("zstd failed: ") + ZSTD_getErrorName(bytes));
    stored.resize(bytes);
    return stored;
}

Texels decompress(std::string_view stored, uint64_t bytes, uint32_t texel_bytes) {
    // A block takes four bytes or more, so a few bytes cannot make us allocate much.
    const uint64_t most_it_can_hold = stored.size() / 4 * ZSTD_BLOCKSIZE_MAX;
    if (ZSTD_getFrameContentSize(stored.data(), stored.size()) != bytes || bytes > most_it_can_hold) {
        throw FormatError("is damaged: an image's data does not have the image's size");
    }
    Texels planes(bytes);
    const size_t result = ZSTD_decompress(planes.data(), planes.size(), stored.data(), stored.size());
    if (result != bytes) throw FormatError(std::string("is damaged: in an image, ") + ZSTD_getErrorName(result));
    return from_planes(planes, texel_bytes);
}

}  // namespace d4r::runtime::capture
