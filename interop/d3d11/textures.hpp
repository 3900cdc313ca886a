#pragma once

#include <d3d11.h>

#include "engine/base/commands.hpp"
#include "interop/d3d11/submissions.hpp"
#include "interop/vulkan/layouts.hpp"

namespace d4r::interop::d3d11 {

/// The textures of one frame. DXVK brings each into the layout that it rests in, which changes none of the context's
/// state. Our own command buffer takes it from there and back.
class BorrowedTextures final : public Loan {
public:
    BorrowedTextures(const engine::vk::Context& context, dxvk::InteropDevice& dxvk, Submissions& submissions);

    /// Once. An output that lacks unordered access, or is an input too, is written by way of a stand-in.
    void take(const Frame& given, VkExtent2D output);
    void complete() override;

private:
    struct Lent {
        dxvk::InteropSurface* surface = nullptr;
        Role role = Role::colour;
        const char* key = nullptr;
        d3d::Texture texture;
        VkImageLayout resting = VK_IMAGE_LAYOUT_UNDEFINED;
        bool is_copied_to = false;
    };

    [[nodiscard]] engine::ImageRegion image(const Resource& resource, Role role) override;
    /// Has DXVK send off the game's work so far, and leave each texture at rest.
    void flush();
    void make_usable();
    void copy_to_output(const engine::vk::Image& from) const;

    const engine::vk::Context& context_;
    dxvk::InteropDevice& dxvk_;
    Submissions& submissions_;
    Submission& submission_;
    std::vector<Lent> loans_;  ///< the output is the last
    VkOffset2D output_origin_{};
    vulkan::LayoutChanges layouts_;
};

}  // namespace d4r::interop::d3d11
