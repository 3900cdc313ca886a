#!/usr/bin/env bash
# A player's whole way with the release archive: unpack, install, play under Wine, ask the doctor, uninstall.
set -euo pipefail

if [[ -z ${D4R_ARCHIVE:-} ]]; then
    echo "there is no archive; run ./dev test archive"
    exit 77
fi
wine=$(realpath "$(dirname "$0")/../../../scripts/wine")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

mkdir "$work/Téléchargements ü" "$work/home"
tar -xf "$D4R_ARCHIVE" -C "$work/Téléchargements ü" --strip-components 1
cd "$work/Téléchargements ü"
test -s LICENSE -a -s docs/install.md -a -s licenses/spdlog/LICENSE -a -s licenses/libvulkan-volk/copyright
test -s lib/d4r.ini -a -s windows/d4r.ini -a -s licenses/libzstd/LICENSE -a -s licenses/libinih/LICENSE.txt
export XDG_DATA_HOME=$work/home/data XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}
d4r() { HOME=$work/home "$work/Téléchargements ü/bin/d4r" "$@"; }
d4r demo --backend fp32 --output 32x32 --frames 1 -o "$work/linux.png"

game="$work/Steam/steamapps/common/Zoë's 游戏 2"
mkdir -p "$game/bin x64"
cp windows/d4r.exe "$game/bin x64/game.exe"
echo "the game's own" >"$game/bin x64/nvngx_dlss.dll"
cp -a "$game" "$work/before"

options=$(d4r install "$game" | grep -F %command%)
cd "$work"
cp "$game/bin x64/d4r.ini" defaults.ini
printf '[GAME.exe]\r\nPreset=F\r\n' >>"$game/bin x64/d4r.ini"
# The game enables no features, so only the installed layer can make fp16 possible.
sh -c "${options/\%command\%/\"\$@\"}" sh "$wine" "$game/bin x64/game.exe" demo --plain-device --backend fp16 \
    --output 64x64 --frames 2 -o windows.png
test -s windows.png

d4r doctor "$game" | tee report
grep -qF "Zoë's 游戏 2\\bin x64\\game.exe" report
grep -q "upscaled 32x32 -> 64x64, preset F .* backend fp16" report
cp defaults.ini "$game/bin x64/d4r.ini"

d4r uninstall "$game"
diff -r "$work/before" "$game"
test -z "$(find "$XDG_DATA_HOME" -ipath '*/data/*d4r*')"
