#include "tools/client/sequence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "tools/client/exr.hpp"
#include "tools/client/files.hpp"

namespace d4r::client {
namespace {

using Json = nlohmann::json;

/// A value for a message. Nested lists are not spelled out, because dump() recurses as deep as the file goes.
std::string describe(const Json& value) {
    const bool nested = std::ranges::any_of(value, [](const Json& element) { return element.is_structured(); });
    return nested ? fmt::format("a nested {}", value.type_name()) : fmt::format("{:.60}", value.dump());
}

/// Typed access to the members of a JSON object, with messages that name the member.
class Fields {
public:
    /// `prefix` leads each message: empty for the whole file, else such as "frame 3: ".
    Fields(const Json& object, std::string prefix) : object_(&object), prefix_(std::move(prefix)) {
        if (!object.is_object()) {
            throw Error(prefix_ + "must be a JSON object");
        }
    }

    [[nodiscard]] bool has(const char* key) const { return object_->contains(key) && !object_->at(key).is_null(); }

    [[nodiscard]] const Json& get(const char* key) const {
        if (!has(key)) {
            throw Error(fmt::format("{}\"{}\" is missing", prefix_, key));
        }
        return object_->at(key);
    }

    void require(bool holds, const char* key, std::string_view expected) const {
        if (!holds) {
            throw Error(fmt::format("{}\"{}\" must be {}, not {}", prefix_, key, expected, describe(get(key))));
        }
    }

    [[nodiscard]] bool flag(const char* key) const {
        require(get(key).is_boolean(), key, "true or false");
        return get(key).get<bool>();
    }

    [[nodiscard]] std::filesystem::path file(const char* key) const {
        require(get(key).is_string() && !get(key).get_ref<const std::string&>().empty(), key, "a file name");
        return utf8_path(get(key).get_ref<const std::string&>());
    }

    [[nodiscard]] Size size(const char* key) const {
        const auto [width, height] = pair(key, "[width, height] in whole pixels", [](double length) {
            return length >= 0 && length <= UINT32_MAX && length == std::floor(length);
        });
        return {.width = static_cast<uint32_t>(width), .height = static_cast<uint32_t>(height)};
    }

    [[nodiscard]] Jitter jitter(const char* key) const {
        const auto [x, y] = pair(key, "[x, y] in render pixels from -0.5 to 0.5",
                                 [](double offset) { return std::abs(offset) <= 0.5; });
        return {static_cast<float>(x), static_cast<float>(y)};
    }

private:
    [[nodiscard]] std::array<double, 2> pair(const char* key, std::string_view expected, bool (*valid)(double)) const {
        const Json& value = get(key);
        require(value.is_array() && value.size() == 2, key, expected);
        for (const Json& element : value) {
            require(element.is_number() && valid(element.get<double>()), key, expected);
        }
        return value.get<std::array<double, 2>>();
    }

    const Json* object_;
    std::string prefix_;
};

Json parse_json(std::span<const uint8_t> text) {
    try {
        return Json::parse(text.begin(), text.end(), nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    } catch (const Json::exception& error) {
        const std::string_view reason = error.what();  // "[json.exception.parse_error.101] parse error at ..."
        throw Error(fmt::format("is not valid UTF-8 JSON: {:.200}", reason.substr(reason.find(' ') + 1)));
    }
}

SequenceFrame parse_frame(const Fields& fields, const std::filesystem::path& folder) {
    SequenceFrame frame;
    frame.input = folder / fields.file("input");
    frame.jitter = fields.jitter("jitter");
    frame.reset = fields.has("reset") && fields.flag("reset");
    if (fields.has("reference")) {
        frame.reference = folder / fields.file("reference");
    }
    return frame;
}

}  // namespace

Sequence parse_sequence(std::span<const uint8_t> text, const std::filesystem::path& folder) {
    const Json root = parse_json(text);
    const Fields fields(root, "");
    if (fields.has("version")) {
        fields.require(fields.get("version") == sequence_version, "version",
                       fmt::format("{} for this release of d4r", sequence_version));
    }
    Sequence sequence{.render = fields.size("render"),
                      .output = fields.size("output"),
                      .hdr = fields.flag("hdr"),
                      .depth_inverted = fields.flag("depth_inverted"),
                      .frames = {}};
    check_sizes(sequence.render, sequence.output);

    const Json& frames = fields.get("frames");
    fields.require(frames.is_array() && !frames.empty(), "frames", "a list of at least one frame");
    if (frames.size() > max_sequence_frames) {
        throw Error(fmt::format("has {} frames; the limit is {}", frames.size(), max_sequence_frames));
    }
    for (const Json& frame : frames) {
        sequence.frames.push_back(
            parse_frame(Fields(frame, fmt::format("frame {}: ", sequence.frames.size())), folder));
    }
    sequence.frames.front().reset = true;
    return sequence;
}

Sequence open_sequence(const std::filesystem::path& path) {
    std::error_code ignored;  // read_file reports it
    const std::filesystem::path manifest = std::filesystem::is_directory(path, ignored) ? path / "sequence.json" : path;
    const std::vector<uint8_t> text = read_file(manifest, max_manifest_bytes);
    try {
        return parse_sequence(text, manifest.parent_path());
    } catch (const Error& error) {
        throw FileError(manifest, error.what());
    }
}

Frame read_input(const Sequence& sequence, const SequenceFrame& frame) {
    const Image all = read_exr(frame.input, sequence.render, input_channels);
    return {.colour = all.slice(0, 3),
            .depth = all.slice(3, 1),
            .motion = all.slice(4, 2),
            .values = {.jitter = frame.jitter, .reset = frame.reset}};
}

Image read_reference(const Sequence& sequence, const std::filesystem::path& path) {
    Image reference = read_exr(path, sequence.output, rgb_channels);
    if (!reference.is_finite()) {
        throw FileError(path, "holds values that are not finite");
    }
    return reference;
}

}  // namespace d4r::client
