#include "engine/user_model.hpp"

#include "engine/networks/table/graph.hpp"
#include "engine/stages/stages.hpp"
#include "engine/networks/transformer/packing.hpp"

#include <fstream>

namespace d4r::engine {
namespace {

void check_shapes(const Model& model) {
    switch (model.network) {
    case NetworkKind::unet:
        for (const LayerShape& shape : stage_layers) std::ignore = model.convolution(shape);
        for (const UnetLayer& layer : unet_layers) std::ignore = model.convolution(layer.shape);
        break;
    case NetworkKind::transformer: std::ignore = pack_transformer(model, {.backend = Backend::fp32}); break;
    case NetworkKind::layer_table:
        std::ignore = LayerGraph(model);
        for (const LayerShape& shape : {lite_embed_shape, lite_head_shape}) std::ignore = model.convolution(shape);
        break;
    }
}

}  // namespace

std::shared_ptr<const Model> load_model(std::span<const std::byte> file) {
    auto model = std::make_shared<const Model>(read_model(file));
    check_shapes(*model);
    return model;
}

std::shared_ptr<const Model> load_model(const std::filesystem::path& path) {
    // Only a regular file has a size, so this also keeps us from waiting on a pipe.
    std::error_code error;
    const uintmax_t size = std::filesystem::file_size(path, error);
    if (error) {
        refuse_model("cannot be read: " + error.message());
    }
    if (size > max_model_bytes) {
        refuse_model("is past the limit of 256 layers and 64 MiB");
    }
    std::vector<char> bytes(size);
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
        refuse_model("cannot be read: it is locked, or its permissions forbid that");
    }
    return load_model(std::as_bytes(std::span(bytes)));
}

bool stands_in(const Model* model, Preset preset) {
    const NetworkKind kind = preset == Preset::m      ? NetworkKind::transformer
                             : preset == Preset::lite ? NetworkKind::layer_table
                                                      : NetworkKind::unet;
    return model != nullptr && model->network == kind;
}

}  // namespace d4r::engine
