# Sourced by ./dev: the release archive.

# Whose code is in the programs that we ship. The system's are the compilers' runtimes and MinGW's zlib.
conda_licences=(spdlog fmt cli11 nlohmann_json libvulkan-headers)
debian_licences=(libvulkan-volk-dev libtinyexr-dev libstb-dev zlib1g-dev libzstd-dev libinih-dev libsqlite3-dev libyaml-dev)
system_licences=(gcc-12-base gcc-mingw-w64-base mingw-w64-common libz-mingw-w64)

collect_licences() {
    local dir=$1 name package
    mkdir "$dir"
    for name in "${conda_licences[@]}"; do
        package=$(grep -ohP '"extracted_package_dir": "\K[^"]*' "$tools/conda-meta/$name"-[0-9]*.json)
        cp -rL "$package/info/licenses" "$dir/$name"
    done
    for name in "${debian_licences[@]}"; do install -Dm644 "$sdk/usr/share/doc/$name/copyright" -t "$dir/${name%-dev}"; done
    cp -r "$windows_libraries"/licenses/* "$dir"
    for name in "${system_licences[@]}"; do install -Dm644 "/usr/share/doc/$name/copyright" -t "$dir/$name"; done
}

# Sets archive to the file that it made. It installs afresh, so nothing that lingers in dist/ is shipped.
make_archive() {
    compile dist-files
    cross_compile dist-files
    local stage=$build/package folder name
    name=d4r-$(meson introspect --projectinfo "$build" | "$tools/bin/python3" -c 'import json; print(json.loads(input())["version"])')
    rm -rf "$stage"
    for folder in "$build" "$windows_build"; do meson install -C "$folder" --no-rebuild --quiet --destdir "$stage"; done
    mv "$stage$root/dist" "$stage/$name"
    find "$stage/$name" -name '*.dll.a' -delete
    cp -r "$root"/{LICENSE,docs} "$stage/$name"
    if [[ -e $root/README.md ]]; then cp "$root/README.md" "$stage/$name"; fi
    collect_licences "$stage/$name/licenses"
    archive=$root/dist/$name-linux-x86_64.tar.gz
    mkdir -p "$root/dist"
    tar -czf "$archive" -C "$stage" --sort=name --owner=0 --group=0 --numeric-owner "$name"
    rm -rf "$stage"
}
