// Writes model files from docs/formats.md, valid or not.
#pragma once

#include "engine/models/model.hpp"
#include "tests/fuzz/targets.hpp"

namespace d4r::fuzz {

inline constexpr uint32_t absent = 0xFFFFFFFF;

/// `weights` is filled in, and so is `bias` unless it is absent.
struct ModelRow {
    char name[24]{};
    uint32_t kind = 1, inputs = 1, outputs = 1, kernel = 1, stride = 1, activation = 0, encoding = 0;
    uint32_t weights = 0, bias = 0, reserved = 0;
    uint32_t source = absent, skip = absent, conditions = absent, edge = 0, block = 16;
    float low = -1, high = 1;
    uint32_t spare = 0;
};

/// Every byte of the weights is the same.
[[nodiscard]] Bytes model_file(uint32_t version, engine::NetworkKind network, std::vector<ModelRow> rows);

/// Makes the header's data size and checksum fit the bytes.
void seal_model(Bytes& file);

}  // namespace d4r::fuzz
