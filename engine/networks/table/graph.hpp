// A layer table, checked and with its shapes worked out; docs/formats.md defines the layers and the limits.
#pragma once

#include "engine/models/model.hpp"
#include "engine/networks/table/interface.hpp"

namespace d4r::engine {

/// A convolution of either kind as the kernel sees it; glsl::Step explains the terms.
struct Window {
    uint32_t taps = 1;
    uint32_t stride = 1;
    uint32_t spread = 1;
    uint32_t shift = 0;
    uint32_t before = 0;

    /// Source elements that this many sites in a line read.
    [[nodiscard]] uint32_t reach(uint32_t sites) const { return (sites - 1) * stride + taps + shift; }
    [[nodiscard]] bool has_border() const { return reach(1) != stride; }
};

/// A row of the table.
struct Node {
    const Layer* layer = nullptr;
    uint32_t level = 0;   ///< of its result; each level halves the one before, rounding up
    uint32_t groups = 0;  ///< of its result's channels
    uint32_t readers = 0;
    uint32_t vector_offset = 0;  ///< of a matrix-vector layer's result, in floats
    Window window;
    float low = -max_half;  ///< every activation is a clamp
    float high = max_half;

    [[nodiscard]] bool is_vector() const { return layer->kind == LayerKind::matrix_vector; }
};

/// Borrows its model.
class LayerGraph {
public:
    /// Throws Fault::bad_model if the rows do not chain, or are past a limit. Needs no GPU.
    explicit LayerGraph(const Model& model);

    [[nodiscard]] const Node& operator[](uint32_t row) const { return nodes_[row]; }
    /// The row that a convolution reads. Row 0 is the tokens.
    [[nodiscard]] uint32_t source(uint32_t row) const { return nodes_[row].layer->source.value_or(0); }
    /// The row that the head reads.
    [[nodiscard]] uint32_t result() const { return source(static_cast<uint32_t>(nodes_.size()) - 1); }
    /// The rows between `embed` and `head`, in running order.
    [[nodiscard]] const std::vector<uint32_t>& convolutions() const { return convolutions_; }
    [[nodiscard]] const std::vector<uint32_t>& vectors() const { return vectors_; }
    [[nodiscard]] uint32_t vector_floats() const { return vector_floats_; }

private:
    Node& link(const Layer& layer, const char* role, std::optional<uint32_t> row, bool is_vector, uint32_t channels);
    void add_vector(Node& node);
    void add_convolution(Node& node);
    void check_cost() const;

    std::vector<Node> nodes_;
    std::vector<uint32_t> convolutions_;
    std::vector<uint32_t> vectors_;
    uint32_t vector_floats_ = group_channels;
};

}  // namespace d4r::engine
