// Lutris lists its games in an SQLite database, and names each one's program in a YAML file.
#include <sqlite3.h>
#include <yaml.h>

#include <memory>

#include "tools/install/folders.hpp"
#include "tools/install/launchers/launchers.hpp"

namespace d4r::install {
namespace {

class Yaml {
public:
    explicit Yaml(std::string_view text) {
        yaml_parser_t parser;
        yaml_parser_initialize(&parser);
        const std::string ended(text);
        yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(ended.c_str()), ended.size());
        const bool is_read = yaml_parser_load(&parser, &document_) != 0;
        const char* problem = parser.problem;
        yaml_parser_delete(&parser);
        if (!is_read) throw std::runtime_error(problem ? problem : "it is not YAML");
    }
    ~Yaml() { yaml_document_delete(&document_); }
    Yaml(const Yaml&) = delete;
    Yaml& operator=(const Yaml&) = delete;

    /// Empty if these keys lead to no text.
    [[nodiscard]] std::string text_at(std::initializer_list<std::string_view> keys) {
        const yaml_node_t* node = yaml_document_get_root_node(&document_);
        for (const std::string_view key : keys) node = child(node, key);
        return text_of(node);
    }

private:
    static std::string text_of(const yaml_node_t* node) {
        if (!node || node->type != YAML_SCALAR_NODE) return "";
        return {reinterpret_cast<const char*>(node->data.scalar.value), node->data.scalar.length};
    }

    const yaml_node_t* child(const yaml_node_t* node, std::string_view key) {
        if (!node || node->type != YAML_MAPPING_NODE) return nullptr;
        for (const yaml_node_pair_t& pair : std::span(node->data.mapping.pairs.start, node->data.mapping.pairs.top)) {
            if (text_of(yaml_document_get_node(&document_, pair.key)) == key)
                return yaml_document_get_node(&document_, pair.value);
        }
        return nullptr;
    }

    yaml_document_t document_{};
};

/// Name, slug, directory and the name of the YAML file.
using Row = std::array<std::string, 4>;

std::vector<Row> read_rows(const fs::path& file) {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READONLY, nullptr);
    const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database(opened, sqlite3_close);
    std::vector<Row> rows;
    const auto take = [](void* list, int /*count*/, char** values, char** /*names*/) {
        Row& row = static_cast<std::vector<Row>*>(list)->emplace_back();
        for (size_t column = 0; column < row.size(); ++column) row.at(column) = values[column] ? values[column] : "";
        return 0;
    };
    constexpr const char* query =
        "SELECT name, slug, directory, configpath FROM games WHERE installed = 1 AND runner IN ('wine', 'linux')";
    if (status != SQLITE_OK || sqlite3_exec(opened, query, take, &rows, nullptr) != SQLITE_OK) {
        throw std::runtime_error(sqlite3_errmsg(opened));
    }
    return rows;
}

fs::path from_home(const std::string& path) {
    return path.starts_with("~/") ? folders::home() / path.substr(2) : fs::path(path);
}

}  // namespace

void add_lutris_games(Catalogue& catalogue) {
    const fs::path flatpak = folders::flatpaks() / folders::flatpak_lutris;
    for (const auto& [data, config] :
         {std::pair(folders::data(), folders::config()), {flatpak / "data", flatpak / "config"}}) {
        const fs::path database = data / "lutris/pga.db";
        std::vector<Row> rows;
        catalogue.attempt(database, [&] { rows = read_rows(database); });
        for (const Row& row : rows) {
            // The directory is often a whole Wine prefix, so the program says more.
            fs::path folder = from_home(row[2]);
            for (const fs::path& place : {config, data}) {
                catalogue.read(place / "lutris/games" / (row[3] + ".yml"), [&](std::string_view text) {
                    if (text.empty()) throw std::runtime_error("it is empty");
                    Yaml yaml(text);
                    const fs::path program = from_home(yaml.text_at({"game", "exe"}));
                    const fs::path start =
                        row[2].empty() ? from_home(yaml.text_at({"game", "prefix"})) : from_home(row[2]);
                    if (!program.empty()) folder = (start / program).parent_path();
                });
            }
            catalogue.add({row[0], folder, row[1], false});
        }
    }
}

}  // namespace d4r::install
