#include "tests/ngx_shim/game.hpp"

#include <cmath>

namespace d4r::ngx {

namespace vk = engine::vk;

namespace {

using Vector = std::array<float, 2>;

struct Surface {
    Texel colour;
    float depth;
    Vector velocity;  ///< UV per frame
};

/// A disc that crosses a drifting pattern of waves.
Surface scene(float u, float v, int frame) {
    constexpr Vector disc_velocity{-0.011F, 0.006F};
    constexpr Vector drift{0.007F, -0.009F};
    const auto time = static_cast<float>(frame);
    const bool disc = std::hypot(u - 0.6F - disc_velocity[0] * time, v - 0.45F - disc_velocity[1] * time) < 0.2F;
    const Vector velocity = disc ? disc_velocity : drift;
    const float x = 36 * (u - velocity[0] * time);
    const float y = 21 * (v - velocity[1] * time);
    const auto wave = [&](float phase) {
        return (disc ? 0.55F : 0.4F) + 0.15F * (std::sin(x + phase) + std::sin(y - phase));
    };
    return {{wave(0), wave(1), wave(2), 0.25F + 0.5F * u}, disc ? 0.25F : 0.75F, velocity};
}

float halton(int index, int base) {
    float sum = 0;
    for (float unit = 1; index > 0; index /= base) {
        unit /= static_cast<float>(base);
        sum += unit * static_cast<float>(index % base);
    }
    return sum;
}

Vector jitter_of(int frame) {
    return {halton(frame + 2, 2) - 0.5F, halton(frame + 2, 3) - 0.5F};
}

Vector to_vector(VkExtent2D size) {
    return {static_cast<float>(size.width), static_cast<float>(size.height)};
}

template <typename T>
void set_pair(Parameters& parameters, key::Pair keys, T x, T y) {
    parameters.set(keys.x, x);
    parameters.set(keys.y, y);
}

void change_layout(const vk::Commands& commands, VkImage image, VkImageLayout to) {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .srcAccessMask = vk::any_scope.access,
                                       .dstAccessMask = vk::any_scope.access,
                                       .oldLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .newLayout = to,
                                       .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .image = image,
                                       .subresourceRange = vk::whole_colour_image};
    commands.api().vkCmdPipelineBarrier(commands.handle(), vk::any_scope.stages, vk::any_scope.stages, 0, 0, nullptr, 0,
                                        nullptr, 1, &barrier);
}

}  // namespace

Texture::Texture(const test::Gpu& gpu, VkExtent2D region, VkOffset2D origin, bool writable)
    : gpu_(gpu), region_(region), origin_(origin) {
    const VkExtent2D extent{region.width + 2 * origin.x, region.height + 2 * origin.y};
    const VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                    (writable ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT);
    image_ = vk::Image(gpu.context(), {VK_FORMAT_R32G32B32A32_SFLOAT, extent, usage});
    staging_ = vk::Buffer(gpu.context(), sizeof(Texel) * extent.width * extent.height, vk::Location::host);
    resource = {.view = image_.view(),
                .image = image_.handle(),
                .range = vk::whole_colour_image,
                .format = image_.format(),
                .width = extent.width,
                .height = extent.height,
                .writable = writable};
}

std::span<Texel> Texture::staged() const {
    return {reinterpret_cast<Texel*>(staging_.bytes().data()), staging_.bytes().size() / sizeof(Texel)};
}

VkBufferImageCopy Texture::whole() const {
    return {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
            .imageExtent = {image_.extent().width, image_.extent().height, 1}};
}

void Texture::fill(VkExtent2D size, const std::function<Texel(float, float)>& texel_at_centre) const {
    std::ranges::fill(staged(), padding);
    for (uint32_t y = 0; y < size.height; ++y) {
        for (uint32_t x = 0; x < size.width; ++x) {
            staged()[(y + origin_.y) * image_.extent().width + x + origin_.x] =
                texel_at_centre(static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F);
        }
    }
    gpu_.run([&](const vk::Commands& commands) {
        const VkBufferImageCopy copy = whole();
        commands.barrier_and_discard(vk::any_scope, vk::any_scope, image_);
        commands.api().vkCmdCopyBufferToImage(commands.handle(), staging_.handle(), image_.handle(),
                                              VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
        if (!resource.writable) change_layout(commands, image_.handle(), VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    });
}

Picture Texture::read(Picture* outside) const {
    gpu_.run([&](const vk::Commands& commands) {
        const VkBufferImageCopy copy = whole();
        commands.api().vkCmdCopyImageToBuffer(commands.handle(), image_.handle(), VK_IMAGE_LAYOUT_GENERAL,
                                              staging_.handle(), 1, &copy);
    });
    Picture inside;
    for (uint32_t i = 0; i < staged().size(); ++i) {
        const uint32_t x = i % image_.extent().width - origin_.x;  // wraps to a large number before the origin
        const uint32_t y = i / image_.extent().width - origin_.y;
        if (x < region_.width && y < region_.height) {
            inside.push_back(staged()[i]);
        } else if (outside) {
            outside->push_back(staged()[i]);
        }
    }
    return inside;
}

// The inputs have the output's size, so that any render size fits.
Game::Game(const Host& host, const Habits& habits)
    : colour(host.gpu(), habits.output, habits.colour_origin, false),
      depth(host.gpu(), habits.output, habits.depth_origin, false),
      motion(host.gpu(), habits.output, habits.motion_origin, false),
      exposure(host.gpu(), {1, 1}, {}, false),
      output(host.gpu(), habits.output, habits.output_origin, true),
      host_(host),
      habits_(habits) {
    exposure.fill({1, 1}, [&](float, float) { return Texel{habits.exposure}; });
    output.fill({}, {});

    Parameters& p = parameters();
    set_pair(p, key::size, habits.render.width, habits.render.height);
    set_pair(p, key::out_size, habits.output.width, habits.output.height);
    p.set(key::create_flags, habits.flags);
    p.set(key::enable_output_subrects, 1);
    p.set(key::colour, &colour.resource);
    p.set(key::depth, &depth.resource);
    p.set(key::motion, &motion.resource);
    p.set(key::exposure, &exposure.resource);
    p.set(key::output, &output.resource);
    set_pair(p, key::colour_base, habits.colour_origin.x, habits.colour_origin.y);
    set_pair(p, key::depth_base, habits.depth_origin.x, habits.depth_origin.y);
    set_pair(p, key::motion_base, habits.motion_origin.x, habits.motion_origin.y);
    set_pair(p, key::output_base, habits.output_origin.x, habits.output_origin.y);
    set_pair(p, key::motion_scale, habits.motion_scale[0], habits.motion_scale[1]);
}

Game::~Game() {
    if (handle_) api().ReleaseFeature(handle_);
}

Result Game::create() {
    Result result = Result::fail;
    host_.gpu().run([&](const vk::Commands& commands) {
        result =
            api().CreateFeature1(host_.device(), commands.handle(), Feature::super_sampling, &parameters(), &handle_);
    });
    return result;
}

void Game::draw(VkExtent2D render) {
    ++frame_;
    const auto has = [&](uint32_t flag) { return (habits_.flags & flag) != 0; };
    const Vector jitter = jitter_of(frame_);
    const Vector size = to_vector(render);
    const auto seen = [&](float x, float y) {
        return scene((x - jitter[0]) / size[0], (y - jitter[1]) / size[1], frame_);
    };

    colour.fill(render, [&](float x, float y) {
        Texel texel = seen(x, y).colour;
        for (float& channel : std::span(texel).first(3)) channel *= habits_.brightness;
        return texel;
    });
    depth.fill(render, [&](float x, float y) {
        return Texel{has(create_flag::depth_inverted) ? 1 - seen(x, y).depth : seen(x, y).depth};
    });

    const VkExtent2D motion_size = has(create_flag::motion_at_render_size) ? render : habits_.output;
    const Vector grid = to_vector(motion_size);
    const Vector earlier_jitter = has(create_flag::motion_jittered) ? jitter_of(frame_ - 1) : jitter;
    motion.fill(motion_size, [&](float x, float y) {
        const Vector velocity = seen(x * size[0] / grid[0], y * size[1] / grid[1]).velocity;
        const auto axis = [&](int i) {
            return ((earlier_jitter[i] - jitter[i]) / size[i] - velocity[i]) * grid[i] / habits_.motion_scale[i];
        };
        return Texel{axis(0), axis(1)};
    });

    set_pair(parameters(), key::jitter, jitter[0], jitter[1]);
    set_pair(parameters(), key::render_size, render.width, render.height);
}

Result Game::evaluate() const {
    Result result = Result::fail;
    host_.gpu().run([&](const vk::Commands& commands) {
        result = api().EvaluateFeature(commands.handle(), handle_, &parameters(), nullptr);
    });
    return result;
}

Picture Game::play(int frames) {
    if (!handle_) REQUIRE(create() == Result::success);
    for (int i = 0; i < frames; ++i) {
        draw();
        REQUIRE(evaluate() == Result::success);
    }
    return output.read();
}

Picture Game::truth() const {
    const Vector size = to_vector(habits_.output);
    Picture picture;
    for (uint32_t y = 0; y < habits_.output.height; ++y) {
        for (uint32_t x = 0; x < habits_.output.width; ++x) {
            picture.push_back(
                scene((static_cast<float>(x) + 0.5F) / size[0], (static_cast<float>(y) + 0.5F) / size[1], frame_)
                    .colour);
        }
    }
    return picture;
}

double difference(const Picture& a, const Picture& b, float scale) {
    REQUIRE(a.size() == b.size());
    double sum = 0;
    for (size_t i = 0; i < a.size(); ++i) {
        for (size_t channel = 0; channel < 3; ++channel) sum += std::pow(a[i][channel] / scale - b[i][channel], 2);
    }
    return std::sqrt(sum / static_cast<double>(3 * a.size()));
}

}  // namespace d4r::ngx
