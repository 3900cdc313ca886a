// A model file of the user's own, to run in place of a preset's.
#pragma once

#include "engine/models/model.hpp"

#include <filesystem>

namespace d4r::engine {

/// Reads a model and makes every check that needs no GPU. Throws Fault::bad_model with the reason.
[[nodiscard]] std::shared_ptr<const Model> load_model(std::span<const std::byte> file);
[[nodiscard]] std::shared_ptr<const Model> load_model(const std::filesystem::path& path);

/// Whether there is a model, and it has this preset's kind of network.
[[nodiscard]] bool stands_in(const Model* model, Preset preset);

}  // namespace d4r::engine
