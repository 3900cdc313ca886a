#include "replay/listing.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace d4r::cli {
namespace {

using namespace runtime::capture;

std::string printable(std::string text) {
    std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
    return text;
}

std::string title(const Call& call, uint32_t frame) {
    switch (call.kind) {
    case Kind::init: return "Device";
    case Kind::create: return fmt::format("Create feature {}", call.feature);
    case Kind::evaluate: return fmt::format("Upscale feature {}, frame {}", call.feature, frame);
    case Kind::release: return fmt::format("Release feature {}", call.feature);
    case Kind::query: return note_of(call, note::call);
    case Kind::end: break;
    }
    return "End of the capture";
}

void print_values(const Values& values, const char* mark) {
    for (const auto& [name, value] : values) {
        if (name == note::call) continue;
        const std::string text = std::visit([](const auto& content) { return fmt::to_string(content); }, value);
        fmt::print("    {}{} = {}\n", mark, printable(name), printable(text));
    }
}

}  // namespace

std::string note_of(const Call& call, const char* name) {
    return printable(find<std::string>(call.notes, name).value_or(""));
}

void print_calls(const Reader& capture) {
    uint32_t frame = 0;
    for (const Call& call : capture.calls()) {
        fmt::print("{}{}{}\n", title(call, frame), call.refused ? ": refused" : "",
                   call.submitted ? "" : ": never submitted");
        frame += call.kind == Kind::evaluate ? 1 : 0;
        print_values(call.notes, "");
        print_values(call.parameters, "");
        print_values(call.in_force, "in force: ");
        for (const Image& image : call.images) {
            fmt::print("    {} = VkFormat {}, {}x{} at ({}, {}) of {}x{}\n",
                       role_names.at(static_cast<size_t>(image.role)), static_cast<int>(image.given_format),
                       image.size.width, image.size.height, image.origin.x, image.origin.y, image.texture.width,
                       image.texture.height);
        }
    }
    if (capture.is_cut_short()) fmt::print("The capture is cut short here\n");
}

}  // namespace d4r::cli
