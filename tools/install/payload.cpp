#include "tools/install/payload.hpp"

#include "tools/client/files.hpp"
#include "tools/client/library.hpp"

namespace d4r::install {

fs::path payload_place(std::string_view name) {
    const char* folder = name.ends_with(".dll")   ? "../windows"
                         : name == layer_manifest ? D4R_DATADIR_FROM_BINDIR "/vulkan/implicit_layer.d"
                                                  : D4R_LIBDIR_FROM_BINDIR;
    return fs::path(folder) / name;
}

Bytes read_payload(std::string_view name) {
    const fs::path path = (client::executable_path().parent_path() / payload_place(name)).lexically_normal();
    if (fs::exists(path)) return read_bytes(path);
    throw client::FileError(path, "is missing. Run d4r from a whole unpacked archive, or from dist/ after ./dev build");
}

}  // namespace d4r::install
