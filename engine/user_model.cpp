#include "engine/user_model.hpp"

#include "engine/base/embedded.hpp"
#include "engine/networks/trunk.hpp"

#include <fstream>

namespace d4r::engine {

std::shared_ptr<const Model> load_model(std::span<const std::byte> file) {
    auto model = std::make_shared<const Model>(read_model(file));
    trunk_kind(model->network).check(*model);
    for (const LayerShape& shape : stage_kind(model->stages).layers()) std::ignore = model->convolution(shape);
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
    if (model == nullptr) return false;
    return model->network == network_of(model_file(preset)) ||
           (model->network == NetworkKind::layer_table && preset == Preset::lite);
}

}  // namespace d4r::engine
