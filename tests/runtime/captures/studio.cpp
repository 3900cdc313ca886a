#include "studio.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <nlohmann/json.hpp>

namespace d4r::test {

namespace fs = std::filesystem;

std::list<games::Variable> capture_into(const Workspace& work, const Variables& variables) {
    std::list<games::Variable> set;
    set.emplace_back("D4R_CAPTURE", work / capture_folder);
    for (const auto& [name, value] : variables) set.emplace_back(name, value);
    return set;
}

std::vector<fs::path> captures_in(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
        if (entry.path().extension() == runtime::capture::file_extension) files.push_back(entry.path());
    }
    std::ranges::sort(files);
    return files;
}

fs::path only_capture(const Workspace& work) {
    const std::vector<fs::path> files = captures_in(work / capture_folder);
    REQUIRE(files.size() == 1);
    return files.front();
}

std::vector<size_t> OpenCapture::find(runtime::capture::Kind kind) const {
    std::vector<size_t> indices;
    for (size_t index = 0; index < reader.calls().size(); ++index) {
        if (reader.calls()[index].kind == kind) indices.push_back(index);
    }
    return indices;
}

Report replay(const Workspace& work, const fs::path& capture, const Arguments& options, const Arguments& variables) {
    Arguments command = variables;
    command.insert(command.end(), {D4R_PROGRAM, "replay", capture, "--json"});
    command.insert(command.end(), options.begin(), options.end());
    const Outcome outcome = work.run(command);
    CAPTURE(command, outcome.err);
    REQUIRE(outcome.status == 0);

    const auto json = nlohmann::json::parse(outcome.out);
    Report report{
        .compared = json.at("compared"), .identical = json.at("identical"), .is_cut_short = json.at("cut_short")};
    if (report.compared != 0) report.lowest_psnr = json.at("lowest_psnr");
    for (const auto& frame : json.at("frames")) report.statuses.push_back(frame.at("status"));
    return report;
}

void check_identical(const Report& report, size_t frames) {
    CHECK(report.statuses == std::vector<std::string>(frames, "identical"));
}

}  // namespace d4r::test
