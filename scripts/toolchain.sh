# Sourced by ./dev. Installs pinned tools and libraries under the user's cache, which all checkouts share.
# A part's folder is named after its pins, so changing a pin installs a fresh part and disturbs no other checkout.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/d4r

tools_pins=(
    python=3.13 meson=1.12.0 ninja=1.13.2 ccache=4.14 pkgconf=2.5.1 shaderc=2026.3 spirv-tools=2026.4
    libvulkan-headers=1.4.341 libvulkan-loader=1.4.341 vulkan-validation-layers=1.4.341 mesa-lavapipe=26.2.3
    spdlog=1.17.0 fmt=12.1.0 cli11=2.7.2 nlohmann_json=3.12.0
)
# Static libraries come from Debian 12 itself, so they fit its compiler; from Debian 13 only source is used.
# The Debian revision is left open because the archive drops a revision when a fix replaces it.
sdk_pins=(
    'libcatch2-dev=3.7.1-0.4~bpo12*' 'zlib1g-dev=1:1.2.13.*' 'libzstd-dev=1.5.4+*' 'libinih-dev=55-*'
    'libvulkan-volk-dev=1.4.304.*' 'libtinyexr-dev=1.0.10+*' 'libstb-dev=0.0~git20241109.*'
    'libsqlite3-dev=3.40.*' 'libyaml-dev=0.2.5-*'
)
python_pins=(python=3.13 pytorch-cpu=2.14.1 numpy=2.5.4 pillow=12.3.0 scikit-image=0.26.0 pytest=9.1.1 mypy=1.20.0)
lint_pins=(clang-tools=22.1.0 clang-22=22.1.0 ruff=0.16.9)

part_dir() { echo "$cache/$1-$(echo "${@:2}" | sha256sum | cut -c1-10)"; }

tools=$(part_dir tools "${tools_pins[@]}")
python=$(part_dir python "${python_pins[@]}")
linters=$(part_dir lint "${lint_pins[@]}")

die() {
    echo "dev: $*" >&2
    exit 1
}

# install_once DIR INSTALLER [ARG...]: a killed install leaves no stamp and is redone.
install_once() {
    local dir=$1
    [[ -e $dir/.complete ]] && return
    mkdir -p "$cache"
    (
        flock 9
        [[ -e $dir/.complete ]] && exit
        echo "dev: installing $dir" >&2
        rm -rf "$dir"
        "$2" "$dir" "${@:3}" >&2
        touch "$dir/.complete"
    ) 9>"$dir.lock"
}

install_conda() {
    command -v micromamba >/dev/null || die "micromamba is not on the PATH. Get it from" \
        "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
    flock "$cache/mamba.lock" micromamba create --yes --root-prefix "$cache/mamba" --prefix "$1" \
        --override-channels --channel conda-forge "${@:2}" >/dev/null
}

# private_apt DIR deb|deb-src ARG...: runs apt-get in a folder, with private state: no root, and the system stays as it is.
private_apt() {
    local state=$1 mirror suite
    command -v apt-get >/dev/null || die "./dev needs Debian 12; elsewhere use Meson directly (docs/building.md)"
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' 'Component: main' | sed -n 1p)
    [[ $mirror ]] || die "apt's sources name no mirror of Debian 12 (bookworm)"
    mkdir -p "$state/lists/partial"
    for suite in ${apt_suites:-bookworm bookworm-backports trixie}; do
        echo "$2 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done >"$state/sources.list"
    local apt=(apt-get -qq -o "Dir::State::Lists=$state/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$state"
        -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=- -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    (cd "$state" && "${apt[@]}" "${@:3}")
}

unpack_debian() {
    local dir=$1 package
    private_apt "$dir/apt" deb download "${@:2}"
    for package in "$dir"/apt/*.deb; do dpkg-deb -x "$package" "$dir"; done
    rm -rf "$dir/apt"
}

# The build sees only these headers and programs of the conda environment, so none of its libraries gets linked.
install_sdk() {
    local dir=$1
    unpack_debian "$dir" "${sdk_pins[@]}"
    find "$dir" -name '*.so' -delete
    mkdir "$dir"/{bin,pkgconfig,runtime,layers}
    local file
    for file in "$dir"/usr/{lib/*,share}/pkgconfig/*.pc; do
        sed -e "s|=/usr|=$dir/usr|" -e 's|^libdir=.*}/lib$|&/x86_64-linux-gnu|' "$file" >"$dir/pkgconfig/${file##*/}"
    done
    ln -s "$tools"/include/{vulkan,vk_video,spdlog,fmt,CLI,nlohmann} "$dir/usr/include"
    ln -s "$tools"/bin/{meson,ninja,ccache,pkgconf,glslc,spirv-opt,spirv-val,spirv-dis} "$dir/bin"
    # lavapipe and the validation layer need a newer C++ runtime than Debian 12 has.
    ln -s "$tools"/lib/{libvulkan.so.1,libstdc++.so.6,libgcc_s.so.1} "$dir/runtime"
    sed -E "s|(\"library_path\": *\")[^\"]*|\1$tools/lib/libVkLayer_khronos_validation.so|" \
        "$tools/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json" >"$dir/layers/validation.json"
    cat >"$dir/native.ini" <<INI
[binaries]
c = ['$dir/bin/ccache', 'gcc']
cpp = ['$dir/bin/ccache', 'g++']
pkg-config = '$dir/bin/pkgconf'
python3 = '$tools/bin/python3'

[built-in options]
c_args = ['-isystem', '$dir/usr/include']
cpp_args = ['-isystem', '$dir/usr/include']
pkg_config_path = '$dir/pkgconfig'
prefer_static = true
INI
}

# For what cannot live in the cache: compilers, so that what we build runs on the system's C library, and Wine.
need_system_packages() {
    local installed elevate=()
    installed=$(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed || true)
    ((installed < $#)) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "some packages are missing. As root, run: apt-get install $*"
        elevate=(sudo)
    fi
    echo "dev: installing $* with apt" >&2
    "${elevate[@]}" apt-get -qq update >&2
    "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=600 install --no-install-recommends "$@" >/dev/null
}

sdk=$(part_dir sdk "${sdk_pins[@]}" "$tools" "$(declare -f install_sdk)")

need_toolchain() {
    command -v g++ >/dev/null || need_system_packages g++
    install_once "$tools" install_conda "${tools_pins[@]}"
    install_once "$sdk" install_sdk
    export PATH=$sdk/bin:$PATH CCACHE_DIR=$cache/ccache CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
}

need_python() { install_once "$python" install_conda "${python_pins[@]}"; }
need_linters() { install_once "$linters" install_conda "${lint_pins[@]}"; }
