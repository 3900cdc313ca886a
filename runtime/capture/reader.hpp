// Reads a capture from any stream that can seek. Every fault of its bytes is a FormatError.
#pragma once

#include <istream>
#include <span>

#include "runtime/capture/call.hpp"

namespace d4r::runtime::capture {

class Reader {
public:
    /// Checks every description and limit, and decompresses nothing. The stream outlives the reader.
    explicit Reader(std::istream& stream);

    /// The whole ones, in the order in which the game made them.
    [[nodiscard]] std::span<const Call> calls() const { return calls_; }
    /// Of those, the evaluations.
    [[nodiscard]] uint32_t frame_count() const { return frame_count_; }
    /// Whether the file stops before its end mark, as after a crash or on a full disk.
    [[nodiscard]] bool is_cut_short() const { return calls_.empty() || calls_.back().kind != Kind::end; }

    /// Empty if that call has no such image, or its texels were not recorded. Takes twice their size in memory.
    [[nodiscard]] Texels texels(size_t call, Role role);

    /// All of that call's images, compressed as they are in the file.
    [[nodiscard]] std::string stored_texels(size_t call);

private:
    void read_header();
    /// False where the file stops.
    bool read_call();
    [[nodiscard]] std::string read(uint64_t offset, size_t bytes);

    std::istream& stream_;
    uint32_t version_ = 0;
    uint64_t file_bytes_ = 0;
    uint64_t position_ = 0;
    uint64_t description_bytes_ = 0;
    uint32_t frame_count_ = 0;
    std::vector<Call> calls_;
    std::vector<uint64_t> texel_offsets_;  ///< for each call
    std::vector<uint32_t> lengths_;        ///< of the descriptions before those
};

}  // namespace d4r::runtime::capture
