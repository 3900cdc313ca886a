#include "tools/install/payload.hpp"

#include "tools/client/files.hpp"
#include "tools/client/library.hpp"

namespace d4r::install {

Bytes read_payload(std::string_view name) {
    const char* folder = name.ends_with(".dll")   ? "../windows"
                         : name == layer_manifest ? D4R_DATADIR_FROM_BINDIR "/vulkan/implicit_layer.d"
                                                  : D4R_LIBDIR_FROM_BINDIR;
    const fs::path path = (client::executable_path().parent_path() / folder / name).lexically_normal();
    if (fs::exists(path)) return read_bytes(path);
    throw client::FileError(path, "is missing. Run d4r from a whole unpacked archive, or from dist/ after ./dev build");
}

}  // namespace d4r::install
