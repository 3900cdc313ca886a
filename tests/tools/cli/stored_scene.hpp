#pragma once

#include <cstdint>

#include "program.hpp"
#include "tools/client/scene.hpp"

namespace d4r::test {

/// Stores the built-in scene as a sequence, with references from frame `first_scored` on.
void store_scene(const std::filesystem::path& folder, const client::SceneDesc& scene, uint32_t frame_count,
                 uint32_t first_scored = UINT32_MAX);

}  // namespace d4r::test
