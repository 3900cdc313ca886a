#include "engine/model.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace d4r::engine {
namespace {

static_assert(std::endian::native == std::endian::little, "the file is read by copying its bytes");

constexpr std::array<char, 4> magic{'D', '4', 'R', 'M'};
constexpr uint32_t format_version = 1;
constexpr uint32_t unet_network = 1;
constexpr uint32_t transformer_network = 2;
constexpr uint32_t stages_version = 1;
constexpr uint32_t max_layers = 256;
constexpr uint32_t max_data_bytes = 64U << 20U;
constexpr uint32_t max_channels = 4096;
constexpr uint32_t max_kernel = 15;
constexpr uint32_t tensor_alignment = 16;
constexpr uint32_t no_bias = 0xFFFFFFFF;

struct Header {
    std::array<char, 4> magic;
    uint32_t version, network, stages, layers, data_bytes, checksum, reserved;
};

struct Row {
    std::array<char, 24> name;
    uint32_t kind, inputs, outputs, kernel, stride, activation, encoding, weights, bias, reserved;
};

static_assert(sizeof(Header) == 32 && sizeof(Row) == 64);

[[noreturn]] void refuse(const std::string& reason) {
    throw Error(Fault::bad_model, "the model " + reason);
}

template <typename T>
T read_at(std::span<const std::byte> file, size_t offset) {
    T value{};
    std::memcpy(&value, file.subspan(offset).data(), sizeof value);
    return value;
}

void expect_known(const std::string& field, uint32_t found, uint32_t known) {
    if (found != known) {
        refuse("has " + field + " " + std::to_string(found) + ", but this release reads only " + std::to_string(known));
    }
}

Header read_header(std::span<const std::byte> file) {
    if (file.size() < sizeof(Header)) {
        refuse("is cut short: it ends inside the header");
    }
    const auto header = read_at<Header>(file, 0);
    if (header.magic != magic) {
        refuse("is not a .d4rm file");
    }
    expect_known("format version", header.version, format_version);
    if (header.network != unet_network && header.network != transformer_network) {
        refuse("has network " + std::to_string(header.network) + ", which this release does not know");
    }
    expect_known("stages version", header.stages, stages_version);
    if (header.layers > max_layers || header.data_bytes > max_data_bytes) {
        refuse("is past the limit of 256 layers and 64 MiB");
    }
    const size_t size = sizeof(Header) + header.layers * sizeof(Row) + header.data_bytes;
    if (file.size() != size) {
        refuse(std::string(file.size() < size ? "is cut short" : "is too long") + ": it has " +
               std::to_string(file.size()) + " bytes, and its header says " + std::to_string(size));
    }
    if (header.checksum != model_checksum(file)) {
        refuse("is damaged: its checksum does not match");
    }
    return header;
}

/// Hands out the file's tensors. They may not overlap, so a small file cannot claim much memory.
class TensorReader {
public:
    explicit TensorReader(std::span<const std::byte> data) : data_(data), unread_(data.size()) {}

    std::vector<uint16_t> read(const std::string& layer, uint32_t offset, uint64_t count) {
        const uint64_t bytes = count * sizeof(uint16_t);
        if (offset % tensor_alignment != 0 || offset + bytes > data_.size() || bytes > unread_) {
            refuse("has a tensor that is misaligned or does not fit its data, in layer " + layer);
        }
        unread_ -= bytes;
        std::vector<uint16_t> values(count);
        std::memcpy(values.data(), data_.subspan(offset).data(), bytes);
        constexpr uint16_t exponent = 0x7C00;
        if (std::ranges::any_of(values, [](uint16_t half) { return (half & exponent) == exponent; })) {
            refuse("has a value that is not finite, in layer " + layer);
        }
        return values;
    }

private:
    std::span<const std::byte> data_;
    uint64_t unread_;
};

Layer read_layer(const Row& row, TensorReader& tensors) {
    const std::string name(row.name.begin(), std::ranges::find(row.name, '\0'));
    if (name.empty() || std::ranges::any_of(name, [](char c) { return c < ' ' || c > '~'; })) {
        refuse("has a layer whose name is empty or not ASCII");
    }
    const auto within = [](uint32_t value, uint32_t most) { return value >= 1 && value <= most; };
    if (!within(row.kind, static_cast<uint32_t>(LayerKind::constants)) ||
        row.activation > static_cast<uint32_t>(Activation::relu) || row.encoding != 0) {
        refuse("has an unknown kind, activation or encoding, in layer " + name);
    }
    if (!within(row.inputs, max_channels) || !within(row.outputs, max_channels) || !within(row.kernel, max_kernel) ||
        !within(row.stride, max_kernel)) {
        refuse("is outside the limits of 1 to 4096 channels and a kernel and stride of 1 to 15, in layer " + name);
    }
    Layer layer{.name = name,
                .kind = static_cast<LayerKind>(row.kind),
                .inputs = row.inputs,
                .outputs = row.outputs,
                .kernel = row.kernel,
                .stride = row.stride,
                .activation = static_cast<Activation>(row.activation)};
    layer.weights = tensors.read(name, row.weights, uint64_t{row.outputs} * row.kernel * row.kernel * row.inputs);
    layer.bias = row.bias == no_bias ? std::vector<uint16_t>(row.outputs) : tensors.read(name, row.bias, row.outputs);
    return layer;
}

const Layer* find_layer(const Model& model, std::string_view name) {
    const auto layer = std::ranges::find(model.layers, name, &Layer::name);
    if (layer == model.layers.end()) {
        refuse("has no layer " + std::string(name));
    }
    return &*layer;
}

constexpr std::array<uint32_t, 256> crc_table = [] {
    std::array<uint32_t, 256> table{};
    for (uint32_t byte = 0; byte < table.size(); ++byte) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; ++bit) {
            crc = (crc >> 1U) ^ ((crc & 1U) != 0 ? 0xEDB88320U : 0U);
        }
        table[byte] = crc;
    }
    return table;
}();

}  // namespace

uint32_t model_checksum(std::span<const std::byte> file) {
    uint32_t crc = ~0U;
    for (size_t i = 0; i < file.size(); ++i) {
        const bool is_checksum = i >= offsetof(Header, checksum) && i < offsetof(Header, reserved);
        crc = (crc >> 8U) ^ crc_table[(crc ^ (is_checksum ? 0U : std::to_integer<uint32_t>(file[i]))) & 0xFFU];
    }
    return ~crc;
}

Model read_model(std::span<const std::byte> file) {
    const Header header = read_header(file);
    TensorReader tensors(file.last(header.data_bytes));
    Model model;
    for (size_t i = 0; i < header.layers; ++i) {
        Layer layer = read_layer(read_at<Row>(file, sizeof(Header) + i * sizeof(Row)), tensors);
        if (std::ranges::find(model.layers, layer.name, &Layer::name) != model.layers.end()) {
            refuse("has two layers named " + layer.name);
        }
        model.layers.push_back(std::move(layer));
    }
    return model;
}

const Layer& Model::table(std::string_view name, uint32_t rows, uint32_t columns) const {
    const Layer* layer = find_layer(*this, name);
    if (layer->kind != LayerKind::constants || layer->kernel != 1 || layer->outputs != rows ||
        layer->inputs != columns) {
        refuse("has the wrong shape in layer " + layer->name + ", which must be a table of " + std::to_string(rows) +
               " by " + std::to_string(columns) + " constants");
    }
    return *layer;
}

const Layer& Model::convolution(const LayerShape& shape) const {
    const Layer* layer = find_layer(*this, shape.name);
    if (layer->kind != LayerKind::convolution || layer->kernel != shape.kernel || layer->stride != 1 ||
        layer->inputs != shape.inputs || layer->outputs != shape.outputs || layer->activation != shape.activation) {
        const std::string side = std::to_string(shape.kernel);
        refuse("has the wrong shape in layer " + layer->name + ", which must be a " + side + "x" + side +
               " convolution from " + std::to_string(shape.inputs) + " to " + std::to_string(shape.outputs) +
               " channels, " + (shape.activation == Activation::relu ? "with" : "without") + " a ReLU");
    }
    return *layer;
}

}  // namespace d4r::engine
