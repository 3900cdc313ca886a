#include "tools/client/targets.hpp"

#include <cstring>

#include "tools/client/error.hpp"

namespace d4r::client {
namespace {

constexpr float spare_channel = 0.8125F;

/// Calls `visit` with the offset of each row of a rectangle in its own texels and in the texture's, and its length.
void for_each_row(const TextureDesc& texture, Origin origin, Size size, const auto& visit) {
    const size_t bytes = texture.format.bytes;
    const size_t length = std::min(size.width, texture.size.width - origin[0]) * bytes;
    for (size_t y = 0; y < std::min(size.height, texture.size.height - origin[1]); ++y) {
        visit(y * size.width * bytes, (origin[1] + y) * texture.row_bytes() + origin[0] * bytes, length);
    }
}

Texels junk(const TextureDesc& desc) {
    constexpr uint32_t period = 11;
    Image pattern({period, 1}, 4);
    for (size_t index = 0; index < pattern.values().size(); ++index) {
        pattern.values()[index] = static_cast<float>(index * 7 % period) / 10;
    }
    const Texels packed = pack(pattern, desc.format);
    Texels texels(desc.bytes());
    for (size_t at = 0; at < texels.size(); at += packed.size()) {
        std::memcpy(&texels[at], packed.data(), std::min(packed.size(), texels.size() - at));
    }
    return texels;
}

}  // namespace

Canvas::Canvas(Device& device, const TextureDesc& desc) : texture_(device.create_texture(desc)), texels_(junk(desc)) {
    texture_->upload(texels_);
}

void Canvas::write(const Image& image, Origin origin) {
    const Texels source = pack(image, texture_->desc().format, spare_channel);
    bool has_changed = false;
    for_each_row(texture_->desc(), origin, image.size(), [&](size_t from, size_t to, size_t length) {
        has_changed = has_changed || std::memcmp(&texels_[to], &source[from], length) != 0;
        std::memcpy(&texels_[to], &source[from], length);
    });
    if (has_changed) texture_->upload(texels_);
}

Image Canvas::read(Origin origin, Size size) {
    const TextureDesc& desc = texture_->desc();
    const Texels found = texture_->download();
    for_each_row(desc, origin, size,
                 [&](size_t /*from*/, size_t at, size_t length) { std::memcpy(&texels_[at], &found[at], length); });
    if (std::memcmp(found.data(), texels_.data(), found.size()) != 0) {
        throw Error("a texture was written outside its region");
    }
    Image image = unpack(found, desc.size, desc.format);
    if (size != desc.size) image = image.cropped(origin, size);
    return image;
}

Targets::Targets(Device& device, Size output, Layout layout)
    : device_(device), output_size_(output), layout_(std::move(layout)) {
    if (!layout_.output.usage.is_target) layout_.output.usage.state = Usage::State::storage;
    frame_.output = provide(layout_.output, output_, output);
    frame_.exposure = write(layout_.exposure, exposure_, Frame{}.exposure);
}

const FrameDesc& Targets::draw(const Frame& frame) {
    frame_.colour = write(layout_.colour, colour_, frame.colour);
    frame_.depth = write(layout_.depth, depth_, frame.depth);
    frame_.motion = write(layout_.motion, motion_, frame.motion);
    frame_.mask = write(layout_.mask, mask_, frame.mask);
    frame_.exposure = write(layout_.exposure, exposure_, frame.exposure);
    frame_.render = frame.colour.size();
    frame_.values = frame.values;
    return frame_;
}

Region Targets::provide(const Slot& slot, std::shared_ptr<Canvas>& canvas, Size needed) {
    const Size tight{slot.origin[0] + needed.width, slot.origin[1] + needed.height};
    const Size size = slot.size == Size{} ? tight : slot.size;
    if (slot.shared) {
        canvas = slot.shared;
    } else if (!canvas || canvas->texture()->desc().size != size) {
        canvas = std::make_shared<Canvas>(device_, TextureDesc{size, slot.format, slot.usage});
    }
    return {canvas->texture(), slot.origin};
}

Region Targets::write(const Slot& slot, std::shared_ptr<Canvas>& canvas, const Image& image) {
    if (image.values().empty() || (!slot.shared && slot.format.bytes == 0)) return {};
    const Region region = provide(slot, canvas, image.size());
    canvas->write(image, slot.origin);
    return region;
}

}  // namespace d4r::client
