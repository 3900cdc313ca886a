#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ngx/extension.hpp"

namespace d4r::cli {

/// What a replay does otherwise than the capture.
struct Choices {
    std::optional<ngx::Preset> preset;
    std::optional<ngx::Backend> backend;
    std::string model;                  ///< a UTF-8 path
    std::vector<std::string> settings;  ///< each as KEY=VALUE
};

/// Puts them into the library's variables, with the default of every other setting, so that no file counts.
void export_settings(const std::vector<std::string>& settings);
/// For the library, which reads its variables through the C runtime.
void set_variable(const std::string& name, std::string_view value);

}  // namespace d4r::cli
