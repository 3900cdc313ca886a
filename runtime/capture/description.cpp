#include "runtime/capture/description.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/capture/format1.hpp"
#include "runtime/capture/texel_layout.hpp"

namespace d4r::runtime::capture {
namespace {

static_assert(std::endian::native == std::endian::little);

/// The index of each in Value.
enum class Type : uint32_t { integer, real, text };

[[noreturn]] void damaged(const std::string& problem) {
    throw FormatError("is damaged: " + problem);
}

class Output {
public:
    template <typename... Words>
    void put(Words... words) {
        static_assert(((sizeof(Words) == sizeof(uint32_t)) && ...));
        (bytes_.append(reinterpret_cast<const char*>(&words), sizeof words), ...);
    }

    void put(const std::string& text) {
        const auto length = static_cast<uint32_t>(std::min<size_t>(text.size(), max_text_bytes));
        put(length);
        bytes_.append(text, 0, length);
    }

    void put(const Values& values) {
        put(static_cast<uint32_t>(values.size()));
        for (const auto& [name, value] : values) {
            put(name);
            put(static_cast<uint32_t>(value.index()));
            std::visit([this](const auto& content) { this->put(content); }, value);
        }
    }

    [[nodiscard]] const std::string& bytes() const { return bytes_; }

private:
    std::string bytes_;
};

class Input {
public:
    explicit Input(std::string_view bytes) : rest_(bytes) {}

    template <typename T = uint32_t>
    T word() {
        T value{};
        take(sizeof(uint32_t)).copy(reinterpret_cast<char*>(&value), sizeof value);
        return value;
    }

    std::string_view text() {
        const uint32_t length = word();
        if (length > max_text_bytes) damaged("a text has more than " + std::to_string(max_text_bytes) + " bytes");
        return take(length);
    }

    Value value() {
        switch (word<Type>()) {
        case Type::integer: return word();
        case Type::real: return word<float>();
        case Type::text: return std::string(text());
        }
        damaged("a value has an unknown type");
    }

    Values values(Detail detail) {
        Values result;
        for (uint32_t count = word(); count > 0; --count) {
            const std::string_view name = text();
            Value content = value();
            if (detail == Detail::whole) result[std::string(name)] = std::move(content);
        }
        return result;
    }

    /// A number beyond VkFormat's range must not become one.
    VkFormat format() { return static_cast<VkFormat>(word() & VK_FORMAT_MAX_ENUM); }

private:
    std::string_view take(size_t count) {
        if (count > rest_.size()) damaged("a call's description ends too soon");
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    std::string_view rest_;
};

void check_frame(const Call& call) {
    for (const Role role : {Role::colour, Role::motion, Role::output}) {
        if (!call.image(role)) damaged(std::string("a frame lacks its ") + role_names.at(static_cast<size_t>(role)));
    }
    const auto lacks_texels = [](const Image& image) { return image.role != Role::output && image.stored_bytes == 0; };
    if (call.submitted && std::ranges::any_of(call.images, lacks_texels)) damaged("an input lacks its texels");
}

}  // namespace

std::string file_header() {
    Output version;
    version.put(format_version);
    return std::string(magic.data(), magic.size()) + version.bytes();
}

std::string describe(const Call& call) {
    Output body;
    body.put(call.kind, call.feature, uint32_t{call.refused}, uint32_t{call.submitted});
    for (const Values* values : {&call.parameters, &call.in_force, &call.notes}) body.put(*values);
    body.put(static_cast<uint32_t>(call.images.size()));
    for (const Image& image : call.images) {
        body.put(image.role, image.given_format, image.format, image.texture.width, image.texture.height,
                 image.origin.x, image.origin.y, image.size.width, image.size.height, image.stored_bytes);
    }
    Output length;
    length.put(static_cast<uint32_t>(body.bytes().size()));
    return length.bytes() + body.bytes();
}

Call parse_description(std::string_view bytes, uint32_t version, Detail detail) {
    Input input(bytes);
    uint32_t outcome = 0;
    // A braced list is evaluated in order.
    Call call{.kind = input.word<Kind>(),
              .feature = input.word(),
              .refused = (outcome = input.word()) != 0,
              .submitted = input.word() != 0,
              .parameters = input.values(detail),
              .in_force = input.values(detail),
              .notes = input.values(detail)};
    if (version == 1) migrate_format1(call, outcome);
    if (call.kind < Kind::init || call.kind > Kind::end) damaged("a call is of an unknown kind");
    for (uint32_t count = input.word(); count > 0; --count) {
        const Image image{.role = input.word<Role>(),
                          .given_format = input.format(),
                          .format = input.format(),
                          .texture = {input.word(), input.word()},
                          .origin = {input.word<int32_t>(), input.word<int32_t>()},
                          .size = {input.word(), input.word()},
                          .stored_bytes = input.word()};
        check_image(image);
        if (call.image(image.role)) damaged("a frame has two images for one role");
        call.images.push_back(image);
    }
    if (call.kind == Kind::evaluate && !call.refused) check_frame(call);
    return call;
}

void check_image(const Image& image) {
    if (static_cast<size_t>(image.role) >= role_names.size()) damaged("an image has an unknown role");
    const TexelLayout* layout = texel_layout(image.format);
    if (!layout) damaged("an image has the unknown format " + std::to_string(image.format));
    const auto [width, height] = image.texture;
    if (std::max(width, height) > max_image_side || layout->bytes_of(image.texture) > max_image_bytes) {
        throw FormatError("has a texture of " + std::to_string(width) + "x" + std::to_string(height) +
                          "; the limit is " + std::to_string(max_image_side) + " a side and " +
                          std::to_string(max_image_bytes >> 20) + " MiB");
    }
    const auto is_inside = [](int64_t first, int64_t count, int64_t side) {
        return first >= 0 && count > 0 && first + count <= side;
    };
    if (!is_inside(image.origin.x, image.size.width, width) || !is_inside(image.origin.y, image.size.height, height)) {
        damaged("an image lies outside its texture");
    }
    constexpr uint64_t frame_overhead = 128;
    if (const uint64_t bytes = layout->bytes_of(image.size);
        image.stored_bytes > bytes + bytes / 128 + frame_overhead) {
        damaged("an image takes more room than its texels can");
    }
}

}  // namespace d4r::runtime::capture
