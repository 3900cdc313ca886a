// The games that Steam, Heroic and Lutris have installed, by their own files.
#pragma once

#include <functional>
#include <map>

#include "tools/install/disk.hpp"

namespace d4r::install {

struct Game {
    std::string name;
    fs::path folder;  ///< or, from a launcher that names only the program, a folder inside it
    std::string id;   ///< the launcher's
    bool is_top = true;
};

class Catalogue {
public:
    /// Leaves out a game whose folder is not there, as on a disk that is unplugged.
    void add(Game game);
    /// Gives `take` the text of a file that exists. Whatever goes wrong there becomes a warning that names the file.
    void read(const fs::path& file, const std::function<void(std::string_view)>& take);
    /// The same for one that `take` opens itself.
    void attempt(const fs::path& file, const std::function<void()>& take);

    std::map<fs::path, Game> games;  ///< by their folders, without links
    std::vector<std::string> warnings;
};

void add_steam_games(Catalogue& catalogue);
void add_heroic_games(Catalogue& catalogue);
void add_lutris_games(Catalogue& catalogue);

/// Of all three, read once.
[[nodiscard]] const Catalogue& launchers();

}  // namespace d4r::install
