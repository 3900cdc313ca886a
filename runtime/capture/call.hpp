// What a capture holds: a list of the runtime's calls. docs/formats.md describes their bytes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "interop/frame.hpp"

namespace d4r::runtime::capture {

inline constexpr std::array<char, 8> magic{'D', '4', 'R', 'C', 'A', 'P', '\r', '\n'};
inline constexpr uint32_t format_version = 2;
inline constexpr const char* file_extension = ".d4rc";

// The recorder stays within these, and the reader refuses what does not.
inline constexpr uint64_t max_file_bytes = uint64_t{64} << 30;
inline constexpr uint32_t max_frames = 10'000;
inline constexpr uint32_t max_calls = 50'000;
inline constexpr uint32_t max_description_bytes = 16 << 10;  ///< of one call, without its texels
inline constexpr uint64_t max_total_description_bytes = 32 << 20;
inline constexpr uint32_t max_text_bytes = 1024;
inline constexpr uint32_t max_image_side = 16384;
inline constexpr uint64_t max_image_bytes = 1 << 30;  ///< of the whole texture

/// what() is one line that completes "FILE: ".
class FormatError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

enum class Kind : uint32_t {
    init = 1,
    create,
    evaluate,
    release,
    query,  ///< any other call
    end,    ///< the last of a capture that was not cut short
};

using interop::Role;
using interop::role_names;

/// The part of a game's texture that a frame reads or writes.
struct Image {
    Role role = Role::colour;
    VkFormat given_format = VK_FORMAT_UNDEFINED;  ///< the game's
    VkFormat format = VK_FORMAT_UNDEFINED;        ///< of the stored texels: one that has a texel_layout()
    VkExtent2D texture{};
    VkOffset2D origin{};
    VkExtent2D size{};
    uint32_t stored_bytes = 0;  ///< compressed; 0 if the texels were not recorded
};

/// Tightly packed rows, top row first.
using Texels = std::vector<std::byte>;

using Value = std::variant<uint32_t, float, std::string>;
using Values = std::map<std::string, Value, std::less<>>;

template <typename T>
[[nodiscard]] std::optional<T> find(const Values& values, std::string_view name) {
    const auto entry = values.find(name);
    const T* value = entry == values.end() ? nullptr : std::get_if<T>(&entry->second);
    return value ? std::optional(*value) : std::nullopt;
}

/// Names in Call::notes.
namespace note {
inline constexpr const char* version = "version";
inline constexpr const char* program = "program";
inline constexpr const char* api = "api";
inline constexpr const char* device = "device";
inline constexpr const char* driver = "driver";
inline constexpr const char* call = "call";
inline constexpr const char* plan = "plan";
inline constexpr const char* model = "model";
inline constexpr const char* reason = "reason";
}  // namespace note

struct Call {
    Kind kind = Kind::query;
    uint32_t feature = 0;   ///< its number, or 0
    bool refused = false;   ///< then the notes have the reason
    bool submitted = true;  ///< false for a frame that was recorded and never ran
    Values parameters;      ///< as the game set them
    Values in_force;        ///< parameters that stand for d4r's choices and the player's settings, and win over those
    Values notes;           ///< for people
    std::vector<Image> images;

    [[nodiscard]] const Image* image(Role role) const {
        for (const Image& candidate : images) {
            if (candidate.role == role) return &candidate;
        }
        return nullptr;
    }
};

}  // namespace d4r::runtime::capture
