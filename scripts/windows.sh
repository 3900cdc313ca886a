# Sourced by ./dev: the MinGW cross compiler, and Wine with DXVK to run what it builds.

# Debian 12 has one version, GCC 12. clang compiles the tests' clients for the MSVC ABI.
mingw_packages=(g++-mingw-w64-x86-64-posix libz-mingw-w64-dev clang)
display_packages=(xvfb xauth libxext6)
# Debian has no Catch2 for MinGW, so its source is compiled with the tests.
catch2_source_pin='catch2=3.7.1-0.5'
# Nor has it zstd or inih.
library_source_pins=(libzstd/trixie libinih/trixie)
# Debian 12's Wine hides cooperative matrices. Debian 13's needs that release's C library.
wine_pins=({wine,wine64,libwine}'=10.0~*' {libc6,libunwind8,libz-mingw-w64}/trixie 'dxvk-wine64=2.6*' patchelf/bookworm)

install_windows_sdk() {
    local dir=$1
    mkdir -p "$dir"/{include,apt}
    ln -s "$sdk"/usr/include/{vulkan,vk_video,spdlog,fmt,CLI,nlohmann,stb,volk.[ch],tinyexr.h} "$dir/include"
    private_apt "$dir/apt" deb-src source --download-only "$catch2_source_pin"
    tar -xf "$dir"/apt/catch2_*.orig.tar.gz -C "$dir" --strip-components 1 --wildcards '*/src/catch2' '*/extras/catch_amalgamated.*'
    rm -rf "$dir/apt"
    # Every one of Catch2's headers becomes a name for the amalgamated one.
    mv "$dir"/extras/catch_amalgamated.* "$dir/include"
    local header
    for header in $(cd "$dir/src" && find catch2 -name '*.hpp'); do
        mkdir -p "$dir/include/${header%/*}"
        echo '#include <catch_amalgamated.hpp>' >"$dir/include/$header"
    done
    rm -rf "$dir"/{src,extras}
    cat >"$dir/cross.ini" <<INI
[binaries]
c = ['$sdk/bin/ccache', 'x86_64-w64-mingw32-gcc-posix']
cpp = ['$sdk/bin/ccache', 'x86_64-w64-mingw32-g++-posix']
ar = 'x86_64-w64-mingw32-ar'
strip = 'x86_64-w64-mingw32-strip'
windres = 'x86_64-w64-mingw32-windres'

[built-in options]
c_args = ['-isystem', '$dir/include']
cpp_args = ['-isystem', '$dir/include']

[host_machine]
system = 'windows'
cpu_family = 'x86_64'
cpu = 'x86_64'
endian = 'little'
INI
}

# Each library becomes one source file and its headers.
install_windows_libraries() {
    local dir=$1 name
    mkdir -p "$dir"/{include,apt}
    private_apt "$dir/apt" deb-src source --download-only "${library_source_pins[@]}"
    for name in zstd inih; do
        mkdir "$dir/apt/$name"
        tar -xf "$dir/apt/lib$name"_*.orig.tar.?z -C "$dir/apt/$name" --strip-components 1
    done
    (
        cd "$dir/apt/zstd/build/single_file_libs"
        sed -i -e '/#define ZSTD_MULTITHREAD/d' -e '/dictBuilder/d' zstd-in.c
        "$tools/bin/python3" combine.py -r ../../lib -x legacy/zstd_legacy.h -o "$dir/include/zstd_source.c" zstd-in.c 2>/dev/null
    )
    cp "$dir"/apt/zstd/lib/zstd{,_errors}.h "$dir/apt/inih/ini.h" "$dir/include"
    cp "$dir/apt/inih/ini.c" "$dir/include/inih_source.c"
    install -Dm644 "$dir/apt/zstd/LICENSE" -t "$dir/licenses/libzstd"
    install -Dm644 "$dir/apt/inih/LICENSE.txt" -t "$dir/licenses/libinih"
    rm -rf "$dir/apt"
}

install_wine() {
    local dir=$1 name
    local programs=$dir/usr/lib/wine libraries=$dir/usr/lib/x86_64-linux-gnu
    unpack_debian "$dir" "${wine_pins[@]}"
    for name in wine64 wineserver64; do
        "$dir/usr/bin/patchelf" --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$programs/$name"
        "$dir/usr/bin/patchelf" --force-rpath --set-rpath "$libraries" "$programs/$name"
    done
    ln -sf wineserver64 "$programs/wineserver" # Debian's script names the system's
    ln -s . "$dir/usr/share/wine/wine"         # where the server looks for its tables
    # Wine's own DLLs import zlib, and it takes a DLL for its own only with this mark after the DOS header.
    cp "$dir/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$libraries/wine/x86_64-windows"
    printf 'Wine builtin DLL' | dd of="$libraries/wine/x86_64-windows/zlib1.dll" bs=32 seek=2 conv=sync,notrunc status=none
    PATH=$programs:$PATH WINEPREFIX=$dir/prefix WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe= xvfb-run -a sh -ec '
        wine64 wineboot --init
        wine64 reg add "HKCU\\Software\\Wine\\WineDbg" /v ShowCrashDialog /t REG_DWORD /d 0 /f
        wineserver --wait' 9>&-
    # Debian's files are ordinary DLLs under another name. Wine's would hide a DXVK that is found through the PATH.
    mkdir "$dir/dxvk"
    for name in d3d11 dxgi; do
        mv "$(find "$dir/usr/lib/dxvk" -name "$name.dll.so")" "$dir/dxvk/$name.dll"
        rm "$dir/prefix/drive_c/windows/system32/$name.dll"
    done
}

windows_sdk=$(part_dir windows-sdk "$catch2_source_pin" "$sdk" "$(declare -f install_windows_sdk)")
windows_libraries=$(part_dir windows-libraries "${library_source_pins[@]}" "$(declare -f install_windows_libraries)")
wine_rig=$(part_dir wine "${wine_pins[@]}" "$(declare -f install_wine)")

need_mingw() {
    need_toolchain
    need_system_packages "${mingw_packages[@]}"
    install_once "$windows_sdk" install_windows_sdk
    install_once "$windows_libraries" install_windows_libraries
    [[ $windows_sdk/include/ini.h -ef $windows_libraries/include/ini.h ]] || ln -sf "$windows_libraries"/include/* "$windows_sdk/include"
}

need_wine() {
    need_toolchain
    need_system_packages "${display_packages[@]}"
    install_once "$wine_rig" install_wine
    export D4R_WINE_RIG=$wine_rig
}
