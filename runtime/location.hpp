// Where this library and the game that loaded it are. A path that cannot be learned is empty.
#pragma once

#include <filesystem>

namespace d4r::runtime {

[[nodiscard]] std::filesystem::path library_path();
/// Where `d4r install` keeps the file that this library replaced, if it did.
[[nodiscard]] std::filesystem::path original_path();
[[nodiscard]] std::filesystem::path executable_path();

}  // namespace d4r::runtime
