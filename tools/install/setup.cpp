// d4r setup: a copy of this release in the user's own folders, so that the unpacked archive can go.
#include <fmt/format.h>

#include <set>

#include "tools/client/files.hpp"
#include "tools/client/library.hpp"
#include "tools/install/commands.hpp"
#include "tools/install/folders.hpp"
#include "tools/install/names.hpp"
#include "tools/install/payload.hpp"
#include "tools/install/user_layer.hpp"

namespace d4r::install {
namespace {

// A game's name is only ever text to these: neither hands it to compgen or eval.
constexpr std::string_view bash_completion = R"sh(_d4r() {
    local word typed=${2//\\/}
    COMPREPLY=()
    while IFS= read -r word; do
        if [[ ${word,,} == "${typed,,}"* ]]; then COMPREPLY+=("$(printf %q "$word")"); fi
    done < <(if ((COMP_CWORD > 1)); then d4r complete "for-${COMP_WORDS[1]}"; else d4r complete; fi 2>/dev/null)
}
complete -o default -F _d4r d4r
)sh";
constexpr std::string_view fish_completion = R"sh(complete -c d4r -n __fish_use_subcommand -f -a '(d4r complete)'
complete -c d4r -n 'not __fish_use_subcommand' -a '(d4r complete for-(commandline -opc)[2])'
)sh";

fs::path release_folder() {
    return folders::data() / "d4r/release";
}
fs::path program() {
    return release_folder() / "bin/d4r";
}
fs::path link() {
    return folders::home() / ".local/bin/d4r";
}

bool is_our_link() {
    return fs::is_symlink(link()) && fs::read_symlink(link()) == program();
}

std::map<fs::path, std::string_view> completions() {
    return {{folders::data() / "bash-completion/completions/d4r", bash_completion},
            {folders::data() / "fish/vendor_completions.d/d4r.fish", fish_completion}};
}

}  // namespace

void set_up() {
    if (is_present(link()) && !is_our_link()) throw client::FileError(link(), "is another program; move it away first");
    std::set<std::string_view> names{names::settings, layer_library, layer_manifest};
    for (const names::Library& library : names::libraries) names.insert(library.ours);
    std::map<fs::path, Bytes> files{{program(), read_bytes(client::executable_path())}};
    for (const std::string_view name : names)
        files[(program().parent_path() / payload_place(name)).lexically_normal()] = read_payload(name);
    for (const auto& [path, text] : completions()) files[path] = {text.begin(), text.end()};
    for (const auto& [path, bytes] : files) {
        client::make_folder(path.parent_path());
        replace_file(path, bytes);
    }
    fs::permissions(program(), fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                    fs::perm_options::add);
    client::make_folder(link().parent_path());
    if (!is_our_link()) fs::create_symlink(program(), link());
    fmt::print("d4r {} is now {}. The unpacked archive can go.\n", D4R_VERSION, link().native());
    const char* path = std::getenv("PATH");
    if (fmt::format(":{}:", path ? path : "").find(":" + link().parent_path().native() + ":") == std::string::npos) {
        fmt::print(
            "That folder is not on your PATH. Add this line to ~/.bashrc, and open a new terminal:\n\n"
            "export PATH=\"$HOME/.local/bin:$PATH\"\n");
    }
}

void take_down() {
    const bool has_games = !UserLayer::games().empty();
    if (is_our_link()) remove_file(link());
    for (const auto& [path, text] : completions()) {
        if (fingerprint(path) == fingerprint(Bytes(text.begin(), text.end()))) remove_file(path);
    }
    fs::remove_all(release_folder());
    remove_if_empty(release_folder().parent_path());
    fmt::print("d4r is off the PATH.{}\n",
               has_games
                   ? " Some games still have it: take d4r run out of their launch options, or they will not start."
                   : "");
}

}  // namespace d4r::install
