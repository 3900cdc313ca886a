#include "engine/models/model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace d4r::engine {
namespace {

static_assert(std::endian::native == std::endian::little, "the file is read by copying its bytes");

constexpr std::array<char, 4> magic{'D', '4', 'R', 'M'};
constexpr uint32_t format_version = 2;
constexpr uint32_t max_layers = 256;
constexpr uint32_t max_data_bytes = 64U << 20U;
constexpr uint32_t max_values = 1U << 23U;
constexpr uint32_t max_block = 4096;
constexpr uint32_t max_channels = 4096;
constexpr uint32_t max_kernel = 15;
constexpr uint32_t tensor_alignment = 16;
constexpr uint32_t absent = 0xFFFFFFFF;

struct Header {
    std::array<char, 4> magic;
    uint32_t version, network, stages, layers, data_bytes, checksum, reserved;
};

struct Row {
    std::array<char, 24> name;
    uint32_t kind, inputs, outputs, kernel, stride, activation, encoding, weights, bias, reserved;
    // Version 1 ends here.
    uint32_t source = absent, skip = absent, conditions = absent, edge = 0, block = 0;
    float low = 0, high = 0;
    uint32_t spare = 0;
};

static_assert(sizeof(Header) == 32 && sizeof(Row) == 96);
static_assert(sizeof(Header) + max_layers * sizeof(Row) + max_data_bytes <= max_model_bytes);

/// What a header's `network` and `stages` may say together, and the kind of stage that they name.
struct Pairing {
    uint32_t network;
    uint32_t first_version;
    uint32_t stages;
    StageKindId kind;
};

constexpr auto pairings = std::to_array<Pairing>({{1, 1, 1, StageKindId::decoding},
                                                  {1, 1, 3, StageKindId::second_look},
                                                  {1, 1, 4, StageKindId::compact},
                                                  {2, 1, 1, StageKindId::fused},
                                                  {2, 1, 6, StageKindId::forgetting},
                                                  {3, 2, 2, StageKindId::table},
                                                  {4, 1, 5, StageKindId::direct}});

StageKindId stages_of(const Header& header) {
    std::string known;
    for (const Pairing& pairing : pairings) {
        if (pairing.network != header.network || pairing.first_version > header.version) continue;
        if (pairing.stages == header.stages) return pairing.kind;
        known += (known.empty() ? "" : " or ") + std::to_string(pairing.stages);
    }
    if (known.empty())
        refuse_model("has network " + std::to_string(header.network) + ", which this release does not know");
    refuse_model("has stages version " + std::to_string(header.stages) + ", but its network runs only with " + known);
}

size_t row_bytes(const Header& header) {
    return header.version == 1 ? offsetof(Row, source) : sizeof(Row);
}

template <typename T>
T read_at(std::span<const std::byte> file, size_t offset, size_t bytes = sizeof(T)) {
    T value{};
    std::memcpy(static_cast<void*>(&value), file.subspan(offset).data(), bytes);
    return value;
}

bool within(uint32_t value, uint32_t most) {
    return value >= 1 && value <= most;
}

Header read_header(std::span<const std::byte> file) {
    if (file.size() < sizeof(Header)) {
        refuse_model("is cut short: it ends inside the header");
    }
    const auto header = read_at<Header>(file, 0);
    if (header.magic != magic) {
        refuse_model("is not a .d4rm file");
    }
    if (!within(header.version, format_version)) {
        refuse_model("has format version " + std::to_string(header.version) + ", but this release reads only 1 and 2");
    }
    std::ignore = stages_of(header);
    if (header.layers > max_layers || header.data_bytes > max_data_bytes) {
        refuse_model("is past the limit of 256 layers and 64 MiB");
    }
    const size_t size = sizeof(Header) + header.layers * row_bytes(header) + header.data_bytes;
    if (file.size() != size) {
        refuse_model(std::string(file.size() < size ? "is cut short" : "is too long") + ": it has " +
                     std::to_string(file.size()) + " bytes, and its header says " + std::to_string(size));
    }
    if (header.checksum != model_checksum(file)) {
        refuse_model("is damaged: its checksum does not match");
    }
    return header;
}

/// Hands out the file's tensors. They may not overlap, so a small file cannot claim much memory.
class TensorReader {
public:
    explicit TensorReader(std::span<const std::byte> data) : data_(data), unread_(data.size()) {}

    std::vector<uint16_t> halves(const std::string& layer, uint32_t offset, uint64_t count) {
        const std::span<const std::byte> bytes = take(layer, offset, count * sizeof(uint16_t), count);
        std::vector<uint16_t> values(count);
        std::memcpy(values.data(), bytes.data(), bytes.size());
        return finite(layer, std::move(values));
    }

    std::vector<uint16_t> quantised(const std::string& layer, const Row& row, uint64_t count) {
        using Range = std::array<uint16_t, 2>;  // scale and offset
        const uint64_t blocks = (count + row.block - 1) / row.block;
        const std::span<const std::byte> bytes =
            take(layer, row.weights, blocks * (sizeof(Range) + row.block * row.encoding / 8), count);
        const std::span<const std::byte> codes = bytes.subspan(blocks * sizeof(Range));
        std::vector<uint16_t> values(count);
        for (size_t first = 0; first < count; first += row.block) {
            const auto range = read_at<Range>(bytes, first / row.block * sizeof(Range));
            expect_finite(layer, range);
            const auto scale = half_value(range[0]);
            const auto offset = half_value(range[1]);
            for (size_t i = first; i < std::min<size_t>(first + row.block, count); ++i) {
                const size_t bit = i * row.encoding;
                const uint32_t code = (std::to_integer<uint32_t>(codes[bit / 8]) >> (bit % 8)) % (1U << row.encoding);
                values[i] = nearest_half(offset + scale * static_cast<float>(code));
            }
        }
        return finite(layer, std::move(values));
    }

private:
    std::span<const std::byte> take(const std::string& layer, uint32_t offset, uint64_t bytes, uint64_t values) {
        if (offset % tensor_alignment != 0 || offset + bytes > data_.size() || bytes > unread_) {
            refuse_model("has a tensor that is misaligned or does not fit its data, in layer " + layer);
        }
        if (values > values_left_) {
            refuse_model("is past the limit of " + std::to_string(max_values) + " weights, in layer " + layer);
        }
        unread_ -= bytes;
        values_left_ -= values;
        return data_.subspan(offset, bytes);
    }

    static void expect_finite(const std::string& layer, std::span<const uint16_t> values) {
        constexpr uint16_t exponent = 0x7C00;
        if (std::ranges::any_of(values, [](uint16_t half) { return (half & exponent) == exponent; })) {
            refuse_model("has a value that is not finite, in layer " + layer);
        }
    }

    static std::vector<uint16_t> finite(const std::string& layer, std::vector<uint16_t> values) {
        expect_finite(layer, values);
        return values;
    }

    std::span<const std::byte> data_;
    uint64_t unread_;
    uint64_t values_left_ = max_values;
};

void check_codes(const Header& header, const Row& row, const std::string& name) {
    const bool is_table = header.network == static_cast<uint32_t>(NetworkKind::layer_table);
    const bool is_quantised = header.version > 1 && (row.encoding == 8 || row.encoding == 4 || row.encoding == 2);
    if (!within(row.kind, static_cast<uint32_t>(is_table ? LayerKind::matrix_vector : LayerKind::constants)) ||
        row.activation > static_cast<uint32_t>(is_table ? Activation::clamp : Activation::relu) ||
        row.edge > static_cast<uint32_t>(is_table ? Edge::mirror : Edge::zero) ||
        (row.encoding != 0 && !is_quantised)) {
        refuse_model("has an unknown kind, activation, edge mode or encoding, in layer " + name);
    }
    if (!is_table && (row.source != absent || row.skip != absent || row.conditions != absent)) {
        refuse_model("links layer " + name + " to another, which only a layer table may");
    }
    if (is_quantised && (!within(row.block, max_block) || row.block % 4 != 0)) {
        refuse_model("has a block size that is not a multiple of 4 from 4 to 4096, in layer " + name);
    }
    const bool are_bounds = row.low <= row.high && std::abs(row.low) <= max_half && std::abs(row.high) <= max_half;
    if (row.activation == static_cast<uint32_t>(Activation::clamp) && !are_bounds) {
        refuse_model("has clamp bounds that are out of order or not finite as f16, in layer " + name);
    }
}

Layer read_layer(const Header& header, const Row& row, TensorReader& tensors) {
    const std::string name(row.name.begin(), std::ranges::find(row.name, '\0'));
    if (name.empty() || std::ranges::any_of(name, [](char c) { return c < ' ' || c > '~'; })) {
        refuse_model("has a layer whose name is empty or not ASCII");
    }
    check_codes(header, row, name);
    if (!within(row.inputs, max_channels) || !within(row.outputs, max_channels) || !within(row.kernel, max_kernel) ||
        !within(row.stride, max_kernel)) {
        refuse_model("is outside the limits of 1 to 4096 channels and a kernel and stride of 1 to 15, in layer " +
                     name);
    }
    const auto link = [](uint32_t index) { return index == absent ? std::nullopt : std::optional(index); };
    const bool clamps = row.activation == static_cast<uint32_t>(Activation::clamp);
    const uint64_t count = uint64_t{row.outputs} * row.kernel * row.kernel * row.inputs;
    return {
        .name = name,
        .kind = static_cast<LayerKind>(row.kind),
        .inputs = row.inputs,
        .outputs = row.outputs,
        .kernel = row.kernel,
        .stride = row.stride,
        .activation = static_cast<Activation>(row.activation),
        .weights = row.encoding == 0 ? tensors.halves(name, row.weights, count) : tensors.quantised(name, row, count),
        .bias = row.bias == absent ? std::vector<uint16_t>(row.outputs) : tensors.halves(name, row.bias, row.outputs),
        .source = link(row.source),
        .skip = link(row.skip),
        .conditions = link(row.conditions),
        .edge = static_cast<Edge>(row.edge),
        .low = clamps ? row.low : 0,
        .high = clamps ? row.high : 0,
    };
}

const Layer* find_layer(const Model& model, std::string_view name) {
    const auto layer = std::ranges::find(model.layers, name, &Layer::name);
    if (layer == model.layers.end()) {
        refuse_model("has no layer " + std::string(name));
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

void refuse_model(const std::string& reason) {
    throw Error(Fault::bad_model, "the model " + reason);
}

uint32_t model_checksum(std::span<const std::byte> file) {
    uint32_t crc = ~0U;
    for (size_t i = 0; i < file.size(); ++i) {
        const bool is_checksum = i >= offsetof(Header, checksum) && i < offsetof(Header, reserved);
        crc = (crc >> 8U) ^ crc_table[(crc ^ (is_checksum ? 0U : std::to_integer<uint32_t>(file[i]))) & 0xFFU];
    }
    return ~crc;
}

NetworkKind network_of(std::span<const std::byte> file) {
    return static_cast<NetworkKind>(read_at<Header>(file, 0).network);
}

Model read_model(std::span<const std::byte> file) {
    const Header header = read_header(file);
    TensorReader tensors(file.last(header.data_bytes));
    Model model{.network = network_of(file), .stages = stages_of(header)};
    for (size_t i = 0; i < header.layers; ++i) {
        const auto row = read_at<Row>(file, sizeof(Header) + i * row_bytes(header), row_bytes(header));
        Layer layer = read_layer(header, row, tensors);
        if (std::ranges::find(model.layers, layer.name, &Layer::name) != model.layers.end()) {
            refuse_model("has two layers named " + layer.name);
        }
        model.layers.push_back(std::move(layer));
    }
    return model;
}

const Layer& Model::table(std::string_view name, uint32_t rows, uint32_t columns) const {
    const Layer* layer = find_layer(*this, name);
    if (layer->kind != LayerKind::constants || layer->kernel != 1 || layer->outputs != rows ||
        layer->inputs != columns) {
        refuse_model("has the wrong shape in layer " + layer->name + ", which must be a table of " +
                     std::to_string(rows) + " by " + std::to_string(columns) + " constants");
    }
    return *layer;
}

const Layer& Model::convolution(const LayerShape& shape) const {
    const Layer* layer = find_layer(*this, shape.name);
    if (layer->kind != LayerKind::convolution || layer->kernel != shape.kernel || layer->stride != 1 ||
        layer->inputs != shape.inputs || layer->outputs != shape.outputs || layer->activation != shape.activation) {
        const std::string side = std::to_string(shape.kernel);
        refuse_model("has the wrong shape in layer " + layer->name + ", which must be a " + side + "x" + side +
                     " convolution from " + std::to_string(shape.inputs) + " to " + std::to_string(shape.outputs) +
                     " channels, " + (shape.activation == Activation::relu ? "with" : "without") + " a ReLU");
    }
    return *layer;
}

}  // namespace d4r::engine
