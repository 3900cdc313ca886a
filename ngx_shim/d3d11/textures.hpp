#pragma once

#include <d3d11.h>

#include "engine/base/commands.hpp"
#include "ngx_shim/d3d11/submissions.hpp"

namespace d4r::ngx::d3d11 {

/// The textures of one EvaluateFeature call. DXVK moves each into the layout that the engine wants, and back when this
/// is destroyed. Both moves are queued on the immediate context, and change none of its state.
class BorrowedTextures final : public ImageSource {
public:
    BorrowedTextures(const engine::vk::Context& context, dxvk::InteropDevice& dxvk, Submission& submission);
    ~BorrowedTextures() override;
    BorrowedTextures(const BorrowedTextures&) = delete;
    BorrowedTextures& operator=(const BorrowedTextures&) = delete;

    [[nodiscard]] engine::ImageRegion image(const void* resource, Role role, const char* key) override;

    /// Whether the output, once read, turned out to lack unordered access or to be an input too. Its region then has
    /// no view, and the frame must reach it by copy_to_output().
    [[nodiscard]] bool needs_stand_in() const { return loans_.back().is_copied_to; }
    /// After flush().
    void copy_to_output(const engine::vk::Commands& commands, const engine::vk::Image& from, VkOffset2D origin) const;

    /// Has DXVK send off the game's work so far, then the moves. `frame` is what was read through this.
    void flush(engine::Frame& frame);

private:
    struct Loan {
        dxvk::InteropSurface* surface = nullptr;
        Role role = Role::colour;
        const char* key = nullptr;
        d3d::Texture texture;
        VkImageLayout resting = VK_IMAGE_LAYOUT_UNDEFINED;
        VkImageLayout wanted = VK_IMAGE_LAYOUT_UNDEFINED;
        bool is_repeat = false;  ///< an earlier role has this texture too
        bool is_copied_to = false;
    };

    void move(const Loan& loan, VkImageLayout from, VkImageLayout to) const;

    const engine::vk::Context& context_;
    dxvk::InteropDevice& dxvk_;
    Submission& submission_;
    std::vector<Loan> loans_;  ///< the output is the last
    bool lent_ = false;
};

}  // namespace d4r::ngx::d3d11
