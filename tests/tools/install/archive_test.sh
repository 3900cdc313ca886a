#!/usr/bin/env bash
# A player's whole way with the release archive: unpack, install, play under Wine, ask the doctor, uninstall.
set -Eeuo pipefail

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
export XDG_DATA_HOME=$work/home/data XDG_CONFIG_HOME= XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}
d4r() { HOME=$work/home "$work/Téléchargements ü/bin/d4r" "$@"; }
d4r demo --backend fp32 --output 32x32 --frames 1 -o "$work/linux.png"

game="$work/Steam/steamapps/common/Zoë's 游戏 2"
mkdir -p "$game/bin x64"
cp windows/d4r.exe "$game/bin x64/game.exe"
echo "the game's own" >"$game/bin x64/nvngx_dlss.dll"
cp -a "$game" "$work/before"

options=$(d4r install "$game" | grep -F %command% | tail -1)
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

# mock_game ABI API ENTRY PLACE: a game that has its upscaler's library at PLACE, and loads it from there.
mock_game() {
    local game="$work/Steam/steamapps/common/Game of $1" printed
    mkdir -p "$game/bin" "$(dirname "$game/$4")"
    cp "$work/Téléchargements ü/windows/d4r.exe" "$game/bin/game.exe"
    echo "the game's own" >"$game/$4"
    cp -a "$game" "$work/before $1"
    printed=$(d4r install "$game")
    grep -qF "choose $3 in" <<<"$printed"
    grep -qxF "D4R_LAYER=1 %command%" <<<"$printed"
    play() {
        D4R_LAYER=1 "$wine" "$game/bin/game.exe" demo --abi "$1" --api "$2" --plain-device --library "Z:$game/$3" \
            --output 200x64 --frames 2 -o "$4" | grep -oP 'd4r +PSNR \K\d+'
    }
    local plain marked
    d4r config --game "of $1" Preset=lite
    plain=$(play "$1" "$2" "$4" "$1.png")
    d4r config --game "of $1" Indicator=on
    marked=$(play "$1" "$2" "$4" "$1-indicator.png")
    ((marked + 5 < plain)) # in dB, which the indicator costs
    d4r doctor "$game" >report || grep "cannot be loaded" report # the mock's original is no real DLL
    grep <report "upscaled 100x32 -> 200x64, preset lite"
    cp defaults.ini "$game/bin/d4r.ini"
    d4r uninstall "$game"
    diff -r "$work/before $1" "$game"
}
mock_game ffx vulkan FSR bin/AMD_FidelityFX_VK.dll
mock_game xess d3d11 XeSS Plugins/XeSS/libxess_dx11.dll

# The README's way, with settings for all games. The split's left half is a plain stretch, and so scores less.
game="$XDG_DATA_HOME/Steam/steamapps/common/Hollow"
mkdir -p "$game"
echo '"AppState" { "appid" "10" "name" "Hollow" "installdir" "Hollow" }' >"$game/../../appmanifest_10.acf"
cp "Téléchargements ü/windows/d4r.exe" "$game/game.exe"
echo "the game's own" >"$game/libxess.dll"
play() {
    HOME=$work/home sh -c "${options/\%command\%/\"\$@\"}" sh "$wine" "$game/game.exe" demo --abi xess --preset lite \
        --plain-device --library "Z:$game/libxess.dll" --output 128x64 --frames 8 -o "$1" | grep -oP 'd4r +PSNR \K\d+'
}
d4r setup
options=$(HOME=$work/home home/.local/bin/d4r install --all | grep -F "run %command%")
whole=$(play whole.png)
d4r config Compare=split Capture='~/captures'
(($(play split.png) < whole))
test -s home/captures/*.d4rc

# An engine's way: the example, built against the files where they now lie.
mv "$work/Téléchargements ü" "$work/moved"
PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_PATH=$work/moved/lib/pkgconfig:${D4R_VULKAN_PKGCONFIG:-} \
    meson setup example "$work/moved/share/d4r/example" -Dwerror=true
meson test -C example -v | tee report
if grep -q "Validation" report; then exit 1; fi
