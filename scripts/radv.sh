# Sourced by ./dev. Compiles the engine's pipelines with RADV for Radeons that are not there. See docs/radeon.md.

radv_gpus=(vangogh navi21 navi31 gfx1201 vega10)
# Debian has no shim for these. D4R_INTEL_SHIM names Mesa's libintel_noop_drm_shim.so.
anv_gpus=(dg2 lnl)
# Register counts change from one Mesa to the next. The shim stands in for the kernel's driver.
radv_pins=('mesa-vulkan-drivers=26.1.*' 'mesa-drm-shim=26.1.*' libvulkan1)
radv=$(part_dir radv "${radv_pins[@]}")

# Debian 13's backports, with every library that they need, down to the C library.
install_radv() {
    local dir=$1 package
    apt_suites='trixie trixie-backports' private_apt "$dir/apt" deb install --download-only --yes \
        --no-install-recommends --target-release trixie-backports -o "Dir::Cache::Archives=$dir/apt" "${radv_pins[@]}"
    for package in "$dir"/apt/*.deb; do dpkg-deb -x "$package" "$dir"; done
    rm -rf "$dir/apt"
}

is_intel() { [[ " ${anv_gpus[*]} " == *" $1 "* ]]; }

# on_radv GPU PROGRAM [ARG...]
on_radv() {
    local libraries=$radv/usr/lib/x86_64-linux-gnu driver=radeon
    local shim=$libraries/libamdgpu_noop_drm_shim.so
    if is_intel "$1"; then driver=intel shim=$D4R_INTEL_SHIM; fi
    AMDGPU_GPU_ID=$1 INTEL_STUB_GPU_PLATFORM=$1 VK_DRIVER_FILES=$radv/usr/share/vulkan/icd.d/${driver}_icd.json \
        VK_LOADER_LAYERS_DISABLE='~all~' MESA_SHADER_CACHE_DISABLE=true "$libraries/ld-linux-x86-64.so.2" \
        --library-path "$libraries" --preload "$shim" "${@:2}"
}

# run_radv [GPU...] [OPTION...]
run_radv() {
    local gpus=() gpu reports=$build/radv
    while (($#)) && [[ $1 != -* ]]; do
        if is_intel "$1"; then
            [[ -f ${D4R_INTEL_SHIM:-} ]] || die "$1 needs D4R_INTEL_SHIM; see docs/radeon.md"
        elif [[ " ${radv_gpus[*]} " != *" $1 "* ]]; then
            die "there is no GPU named $1; there are ${radv_gpus[*]} ${anv_gpus[*]}"
        fi
        gpus+=("$1")
        shift
    done
    ((${#gpus[@]})) || gpus=("${radv_gpus[@]}")
    install_once "$radv" install_radv
    compile tools/radv/radv_report >&2

    local options status=0
    for gpu in "${gpus[@]}"; do
        while (($(jobs -rp | wc -l) >= jobs)); do wait -n || true; done
        rm -rf "${reports:?}/$gpu"
        mkdir -p "$reports/$gpu"
        options=(--listings "$reports/$gpu" "$@")
        if [[ $gpu == vangogh ]]; then options+=(--deck); fi
        if [[ $gpu == vega10 ]] || is_intel "$gpu"; then options+=(--spills-only); fi
        { on_radv "$gpu" "$build/tools/radv/radv_report" "${options[@]}" && touch "$reports/$gpu/passed"; } \
            >"$reports/$gpu/report.md" 2>&1 &
    done
    wait
    for gpu in "${gpus[@]}"; do
        cat "$reports/$gpu/report.md"
        [[ -e $reports/$gpu/passed ]] || status=1
    done
    return "$status"
}
