#include "tools/install/record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "tools/client/files.hpp"
#include "tools/install/names.hpp"

namespace d4r::install {
namespace {

using Json = nlohmann::json;

constexpr int format_version = 2;
constexpr uint64_t max_record_bytes = 1 << 20;

/// A record may come with a downloaded folder, so it gets to name only our files, and only through that folder.
bool is_inside(const fs::path& path) {
    return path.is_relative() && std::ranges::count(path, "..") == 0;
}

bool is_our_place(const fs::path& path) {
    return is_inside(path) && names::find_library(folded_name(path)) != nullptr;
}

}  // namespace

Record new_record() {
    std::random_device random;
    return {.id = fmt::format("{:08x}{:08x}", random(), random())};
}

std::optional<Record> read_record(const fs::path& root) {
    const fs::path path = root / names::record;
    if (!is_present(path)) return std::nullopt;
    const auto damaged = [&](std::string_view cause) {
        return client::FileError(path, fmt::format("is damaged ({}). Delete it and d4r's libraries, then take {} off "
                                                   "the name of each file that ends so",
                                                   cause, names::original_suffix));
    };
    try {
        const Json json = Json::parse(client::read_file(path, max_record_bytes));
        const int format = json.at("format");
        if (format < 1 || format > format_version) {
            throw client::FileError(path, fmt::format("has format {}, which needs a newer d4r than this one", format));
        }
        Record record{json.at("id"), json.at("release"), json.value("executable", "")};
        if (record.id.empty() || record.id.find_first_not_of("0123456789abcdef") != std::string::npos) {
            throw damaged("its id is not hexadecimal");
        }
        for (const Json& file : json.at("files")) {
            const std::string place = file.at("path");
            if (!is_our_place(place)) throw damaged(place + " is no place for a file of d4r's");
            record.files[place] = {file.at("fingerprints")};
            if (file.contains("original")) record.files[place].original = file.at("original").get<std::string>();
            // Format 1 lists only the settings that were placed, and every core has some beside it.
            if (format == 1 && folded_name(place) != names::snippet) record.settings[fs::path(place).parent_path()];
        }
        for (const Json& file : json.value("settings", Json::array())) {
            const fs::path place = file.at("path").get<std::string>();
            if (!is_inside(place) || place.filename() != names::settings) {
                throw damaged(place.native() + " is no place for d4r's settings");
            }
            file.at("fingerprints").get_to(record.settings[place.parent_path()]);
            record.settings[place.parent_path()].erase("");  // which is that of every link and folder
        }
        return record;
    } catch (const Json::exception& error) {
        throw damaged(error.what());
    }
}

std::string to_json(const Record& record) try {
    Json json{{"format", format_version}, {"id", record.id}, {"release", record.release}, {"files", Json::array()}};
    if (!record.chosen_executable.empty()) json["executable"] = record.chosen_executable.native();
    for (const auto& [path, file] : record.files) {
        json["files"].push_back({{"path", path.native()}, {"fingerprints", file.fingerprints}});
        if (file.original) json["files"].back()["original"] = *file.original;
    }
    for (const auto& [folder, fingerprints] : record.settings) {
        json["settings"].push_back({{"path", (folder / names::settings).native()}, {"fingerprints", fingerprints}});
    }
    return json.dump(2) + "\n";
} catch (const Json::type_error&) {
    throw client::Error("the name of a folder in the game is not valid UTF-8; rename it first");
}

}  // namespace d4r::install
