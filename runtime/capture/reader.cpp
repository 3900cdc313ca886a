#include "runtime/capture/reader.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/capture/compression.hpp"
#include "runtime/capture/description.hpp"
#include "runtime/capture/texel_layout.hpp"

namespace d4r::runtime::capture {
namespace {

uint32_t to_word(std::string_view bytes) {
    uint32_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    return word;
}

void check_limit(uint64_t count, uint64_t limit, const char* what) {
    if (count > limit) throw FormatError("is past the limit of " + std::to_string(limit) + " " + what);
}

}  // namespace

Reader::Reader(std::istream& stream) : stream_(stream) {
    const std::streamoff end = stream.seekg(0, std::ios::end).tellg();
    if (end < 0) throw FormatError("cannot be read");
    file_bytes_ = static_cast<uint64_t>(end);
    check_limit(file_bytes_, max_file_bytes, "bytes");
    read_header();
    while (is_cut_short() && read_call()) {
    }
    // Only now, so that a file past a limit is refused quickly.
    for (size_t call = 0; call < calls_.size(); ++call) {
        calls_[call] = parse_description(read(texel_offsets_[call] - lengths_[call], lengths_[call]), version_);
    }
}

void Reader::read_header() {
    position_ = file_header().size();
    const std::string header = read(0, std::min(position_, file_bytes_));
    if (header.size() < position_ || !header.starts_with(std::string_view(magic.data(), magic.size()))) {
        throw FormatError("is not a d4r capture");
    }
    version_ = to_word(std::string_view(header).substr(magic.size()));
    if (version_ == 0 || version_ > format_version) {
        throw FormatError("has capture format " + std::to_string(version_) + ", and this d4r reads formats 1 to " +
                          std::to_string(format_version));
    }
}

bool Reader::read_call() {
    if (file_bytes_ - position_ < sizeof(uint32_t)) return false;
    const uint32_t length = to_word(read(position_, sizeof length));
    if (length == 0) return false;  // after a power cut, a file may end in zeros
    check_limit(length, max_description_bytes, "bytes in a call's description");
    const uint64_t texel_offset = position_ + sizeof length + length;
    if (texel_offset > file_bytes_) return false;
    description_bytes_ += sizeof length + length;
    check_limit(description_bytes_, max_total_description_bytes, "bytes of descriptions");

    Call call = parse_description(read(position_ + sizeof length, length), version_, Detail::outline);
    position_ = texel_offset;
    for (const Image& image : call.images) position_ += image.stored_bytes;
    if (position_ > file_bytes_) return false;

    frame_count_ += call.kind == Kind::evaluate ? 1 : 0;
    check_limit(frame_count_, max_frames, "frames");
    check_limit(calls_.size() + 1, max_calls, "calls");
    calls_.push_back(std::move(call));
    texel_offsets_.push_back(texel_offset);
    lengths_.push_back(length);
    return true;
}

Texels Reader::texels(size_t call, Role role) {
    uint64_t offset = texel_offsets_.at(call);
    for (const Image& image : calls_[call].images) {
        if (image.role == role && image.stored_bytes != 0) {
            const TexelLayout& layout = *texel_layout(image.format);
            return decompress(read(offset, image.stored_bytes), layout.bytes_of(image.size), layout.bytes);
        }
        offset += image.stored_bytes;
    }
    return {};
}

std::string Reader::stored_texels(size_t call) {
    size_t bytes = 0;
    for (const Image& image : calls_.at(call).images) bytes += image.stored_bytes;
    return read(texel_offsets_[call], bytes);
}

std::string Reader::read(uint64_t offset, size_t bytes) {
    std::string result(bytes, '\0');
    stream_.seekg(static_cast<std::streamoff>(offset));
    if (!stream_.read(result.data(), static_cast<std::streamsize>(bytes))) throw FormatError("cannot be read");
    return result;
}

}  // namespace d4r::runtime::capture
