#include "runtime/capture/excerpt.hpp"

#include "runtime/capture/description.hpp"

namespace d4r::runtime::capture {

void write_excerpt(Reader& capture, FrameRange frames, std::ostream& file,
                   const std::function<std::string(std::string)>& rewrite) {
    file << file_header();
    size_t frame = 0;
    for (size_t index = 0; index < capture.calls().size() && frame <= frames.last; ++index) {
        Call call = capture.calls()[index];
        if (call.kind == Kind::end || (call.kind == Kind::evaluate && !frames.contains(frame++))) continue;
        for (auto& [name, value] : call.notes) {
            if (auto* text = std::get_if<std::string>(&value)) *text = rewrite(*text);
        }
        file << describe(call) << capture.stored_texels(index);
    }
    file << describe({.kind = Kind::end});
}

}  // namespace d4r::runtime::capture
