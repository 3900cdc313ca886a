// Makes a capture's calls through the Vulkan exports, with textures of the recorded formats and sizes.
#pragma once

#include <map>

#include "replay/choices.hpp"
#include "runtime/capture/reader.hpp"
#include "tools/client/host.hpp"
#include "tools/client/ngx.hpp"
#include "tools/client/vulkan_device.hpp"

namespace d4r::cli {

class Player {
public:
    struct Feature {
        std::unique_ptr<client::NgxFeature> created;
        ngx::Preset preset = ngx::Preset::automatic;
        ngx::Backend backend = ngx::Backend::automatic;
        client::Size output;
        bool hdr = false;
    };

    Player(client::Host& host, runtime::capture::Reader& capture, Choices choices);

    /// Takes the place of a feature of the same number.
    const Feature& create(const runtime::capture::Call& call);
    /// The texels of the output's region. None for a frame that was never submitted, as this one then is not.
    runtime::capture::Texels evaluate(size_t call_index);
    void release(const runtime::capture::Call& call) { features_.erase(call.feature); }

    [[nodiscard]] const Feature& feature(const runtime::capture::Call& call) const;

private:
    [[nodiscard]] ngx::Backend backend_for(ngx::Backend recorded) const;
    client::Texture& texture_for(const runtime::capture::Image& image);

    client::Host& host_;
    runtime::capture::Reader& capture_;
    Choices choices_;
    client::VulkanCommands unsubmitted_;
    std::map<runtime::capture::Role, std::unique_ptr<client::Texture>> textures_;
    std::map<uint32_t, Feature> features_;
};

}  // namespace d4r::cli
