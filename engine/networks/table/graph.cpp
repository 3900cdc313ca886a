#include "engine/networks/table/graph.hpp"

#include <algorithm>

namespace d4r::engine {
namespace {

constexpr size_t max_rows = 32;
constexpr uint32_t max_channels = 128;
constexpr uint32_t max_kernel = 7;
constexpr uint32_t max_window_values = 1600;  // so that a few sites fit the shared memory of any GPU
constexpr uint32_t max_level = 5;
constexpr uint32_t token_pixels = 16;
constexpr uint32_t max_macs_per_pixel = 2048;
constexpr uint32_t max_bytes_per_pixel = 16;

std::string text(double number) {
    return std::to_string(static_cast<uint64_t>(number));
}

void check_stage_layer(const Layer& layer, const std::string& name, uint32_t channels) {
    if (layer.name != name || layer.kind != LayerKind::convolution || layer.kernel != 1 || layer.stride != 1 ||
        layer.activation != Activation::none || layer.skip || layer.conditions || channels != glsl::TOKEN_CHANNELS) {
        refuse_model("has layer " + layer.name + " where " + name + " must be: a 1x1 convolution with " +
                     text(glsl::TOKEN_CHANNELS) + " token channels and no activation, skip or conditions");
    }
}

void check_limits(const Layer& layer) {
    if (layer.kind == LayerKind::constants) {
        refuse_model("has a table of constants in layer " + layer.name + ", which a layer table cannot run");
    }
    if (std::max(layer.inputs, layer.outputs) > max_channels) {
        refuse_model("is past the limit of " + text(max_channels) + " channels, in layer " + layer.name);
    }
    if (layer.stride > 2 || layer.kernel < layer.stride || layer.kernel > max_kernel) {
        refuse_model("is outside the limits of a stride of 1 or 2, and a kernel from the stride to " +
                     text(max_kernel) + ", in layer " + layer.name);
    }
    if (layer.kernel * layer.kernel * vk::round_up(layer.inputs, group_channels) > max_window_values) {
        refuse_model("is past the limit of " + text(max_window_values) + " weights for each output, in layer " +
                     layer.name);
    }
}

Window window_of(const Layer& layer) {
    const uint32_t padding = (layer.kernel - layer.stride + 1) / 2;
    if (layer.kind != LayerKind::transposed) {
        return {.taps = layer.kernel, .stride = layer.stride, .before = padding};
    }
    const uint32_t taps = vk::divide_up(layer.kernel, layer.stride);
    return {.taps = taps,
            .spread = layer.stride,
            .shift = padding % layer.stride,
            .before = taps - 1 - padding / layer.stride};
}

Node unlinked_node(const Layer& layer) {
    Node node{.layer = &layer, .groups = vk::divide_up(layer.outputs, group_channels), .window = window_of(layer)};
    switch (layer.activation) {
    case Activation::none: break;
    case Activation::relu: node.low = 0; break;
    case Activation::relu6: node.low = 0, node.high = 6; break;
    case Activation::clamp: node.low = layer.low, node.high = layer.high; break;
    }
    return node;
}

/// Elements of a row's result for each output pixel.
double density(const Node& node) {
    return 1.0 / (token_pixels << 2 * node.level);
}

}  // namespace

LayerGraph::LayerGraph(const Model& model) {
    if (model.layers.size() < 3 || model.layers.size() > max_rows) {
        refuse_model("is outside the limits of 3 to " + text(max_rows) + " rows in a layer table");
    }
    const Layer& embed = model.layers.front();
    const Layer& head = model.layers.back();
    check_stage_layer(embed, "embed", embed.outputs);
    check_stage_layer(head, "head", head.inputs);
    if (embed.source) {
        refuse_model("gives a source to layer embed, which reads the features");
    }
    nodes_.push_back(unlinked_node(embed));
    for (const Layer& layer : std::span(model.layers).subspan(1, model.layers.size() - 2)) {
        check_limits(layer);
        Node node = unlinked_node(layer);
        node.is_vector() ? add_vector(node) : add_convolution(node);
        nodes_.push_back(node);
    }
    if (link(head, "source", head.source, false, head.inputs).level != 0) {
        refuse_model("does not come back to the size of its tokens before layer head");
    }
    if (const auto unread = std::ranges::find(nodes_, 0U, &Node::readers); unread != nodes_.end()) {
        refuse_model("never reads the result of layer " + unread->layer->name);
    }
    nodes_.push_back(unlinked_node(head));
    check_cost();
}

Node& LayerGraph::link(const Layer& layer, const char* role, std::optional<uint32_t> row, bool is_vector,
                       uint32_t channels) {
    const std::string start = "does not chain: the " + std::string(role) + " of layer " + layer.name;
    if (!row || *row >= nodes_.size() || nodes_[*row].is_vector() != is_vector) {
        refuse_model(start + " must be an earlier " + (is_vector ? "matrix-vector layer" : "convolution"));
    }
    Node& node = nodes_[*row];
    if (node.layer->outputs != channels) {
        refuse_model(start + " must have " + text(channels) + " channels, but " + node.layer->name + " has " +
                     text(node.layer->outputs));
    }
    ++node.readers;
    return node;
}

void LayerGraph::add_vector(Node& node) {
    const Layer& layer = *node.layer;
    if (layer.kernel != 1 || layer.skip || layer.conditions) {
        refuse_model("gives a kernel, a skip or conditions to the matrix-vector layer " + layer.name);
    }
    if (layer.source) {
        link(layer, "source", layer.source, true, layer.inputs);
    } else if (layer.inputs != glsl::CONDITIONS) {
        refuse_model("does not chain: layer " + layer.name + " reads the frame's " + text(glsl::CONDITIONS) +
                     " conditions, but has " + text(layer.inputs) + " inputs");
    }
    node.vector_offset = vector_floats_;
    vector_floats_ += node.groups * group_channels;
    if (vector_floats_ > group_channels + glsl::MAX_VECTOR_FLOATS) {
        refuse_model("is past the limit of " + text(glsl::MAX_VECTOR_FLOATS) + " matrix-vector outputs in all");
    }
    vectors_.push_back(static_cast<uint32_t>(nodes_.size()));
}

void LayerGraph::add_convolution(Node& node) {
    const Layer& layer = *node.layer;
    const uint32_t from = link(layer, "source", layer.source, false, layer.inputs).level;
    if ((node.window.spread > 1 && from == 0) || (node.window.stride > 1 && from == max_level)) {
        refuse_model("is outside the limits of 1 to 1/" + text(1U << max_level) + " of its tokens' size, in layer " +
                     layer.name);
    }
    node.level = from + node.window.stride - node.window.spread;
    if (layer.skip && link(layer, "skip", layer.skip, false, layer.outputs).level != node.level) {
        refuse_model("does not chain: the skip of layer " + layer.name + " has another size than its result");
    }
    if (layer.conditions) {
        link(layer, "conditions", layer.conditions, true, layer.outputs);
    }
    convolutions_.push_back(static_cast<uint32_t>(nodes_.size()));
}

// Both count whole groups, as the GPU does.
void LayerGraph::check_cost() const {
    double macs = 0;
    std::vector<uint32_t> last_reader(nodes_.size());
    for (const uint32_t row : convolutions_) {
        const Node& node = nodes_[row];
        macs += density(node) * node.window.taps * node.window.taps * node.groups * nodes_[source(row)].groups *
                group_channels * group_channels;
        last_reader[row] = last_reader[source(row)] = last_reader[node.layer->skip.value_or(row)] = row;
    }
    if (macs > max_macs_per_pixel) {
        refuse_model("needs " + text(macs) + " multiply-adds for each output pixel, past the limit of " +
                     text(max_macs_per_pixel));
    }
    for (const uint32_t now : convolutions_) {
        double bytes = 0;
        for (uint32_t row = 0; row <= now; ++row) {
            bytes += last_reader[row] >= now ? density(nodes_[row]) * nodes_[row].groups * 2 * group_channels : 0;
        }
        if (bytes > max_bytes_per_pixel) {
            refuse_model("is past the limit of " + text(max_bytes_per_pixel) +
                         " bytes of live tensors for each output pixel, in layer " + nodes_[now].layer->name);
        }
    }
}

}  // namespace d4r::engine
