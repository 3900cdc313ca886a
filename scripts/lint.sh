# Sourced by ./dev: the formatters, the linters and the type checker.

# Fills paths, cpp_files, unit_files and python_files from the arguments or, with none, from the whole project.
select_sources() {
    local file
    if (($#)); then
        mapfile -t paths < <(realpath --relative-to "$root" -- "$@")
    else
        paths=(.)
    fi
    cd "$root"
    cpp_files=() unit_files=() python_files=()
    while IFS= read -r file; do
        file=${file#./}
        case $file in
        *.py) python_files+=("$file") ;;
        *.c | *.h | *.hpp | *.cu | *.cuh | deps/*.cpp) cpp_files+=("$file") ;;
        *.cpp) cpp_files+=("$file") unit_files+=("$file") ;;
        esac
    done < <(find "${paths[@]}" \( -path './build*' -o -path ./dist -o -path './.*' \) -prune -o -type f -print | sort)
}

reformat() {
    need_linters
    select_sources "$@"
    if ((${#cpp_files[@]})); then "$linters/bin/clang-format" -i "${cpp_files[@]}"; fi
    if ((${#python_files[@]})); then
        "$linters/bin/ruff" check --quiet --select I --fix "${python_files[@]}"
        "$linters/bin/ruff" format --quiet "${python_files[@]}"
    fi
}

# Some files include generated headers, which Ninja makes before it compiles anything that needs them.
prepare_for_clang_tidy() {
    local compiler=$1 folder=$2 generated
    "$compiler" --quiet build.ninja || return
    mapfile -t generated < <(ninja -C "$folder" -t targets all | sed -nE 's/^(.*\.(h|hpp|inc)): CUSTOM_COMMAND.*/\1/p')
    "$compiler" --quiet build.ninja "${generated[@]}"
}

is_compiled_in() { grep -qF "\"../$2\"" "$1/compile_commands.json"; }

# clang_tidy_each FILE... -- OPTION...
clang_tidy_each() {
    local files=()
    while [[ $1 != -- ]]; do files+=("$1") && shift; done
    ((${#files[@]})) || return 0
    printf '%s\n' "${files[@]}" | xargs -d '\n' -I FILE -P "$jobs" "$linters/bin/clang-tidy" --quiet FILE "${@:2}"
}

# A file with code for both platforms is checked for each.
run_clang_tidy() {
    local file linux=() windows=() msvc=() status=0
    prepare_for_clang_tidy compile "$build" || return
    for file in "${unit_files[@]}"; do
        if [[ $file == tests/ngx_shim/windows/msvc/* ]]; then
            msvc+=("$file")
        elif is_compiled_in "$build" "$file"; then
            linux+=("$file")
            if grep -q _WIN32 "$file"; then windows+=("$file"); fi
        else
            windows+=("$file")
        fi
    done
    clang_tidy_each "${linux[@]}" -- -p "$build" --extra-arg={-w,--gcc-toolchain=/usr,--sysroot=/,--target=x86_64-linux-gnu} ||
        status=1
    clang_tidy_each "${msvc[@]}" -- -- --target=x86_64-pc-windows-msvc -std=c++20 -ffreestanding || status=1
    ((${#windows[@]})) || return $status

    need_mingw
    prepare_for_clang_tidy cross_compile "$windows_build" || return
    local headers
    headers=$(x86_64-w64-mingw32-g++-posix -print-file-name=include)/c++
    clang_tidy_each "${windows[@]}" -- -p "$windows_build" --extra-arg={-w,--sysroot=/usr,--target=x86_64-w64-mingw32} \
        --extra-arg=-isystem{"$headers","$headers/x86_64-w64-mingw32"} || status=1
    return $status
}

run_mypy() {
    local file sources=()
    for file in "${python_files[@]}"; do
        [[ /$file == */tests/* ]] || sources+=("$file")
    done
    ((${#sources[@]})) || return 0
    "$python/bin/mypy" "${sources[@]}"
}

lint() {
    need_linters
    select_sources "$@"
    local failed=()
    "$tools/bin/python3" scripts/check_floors.py "${paths[@]}" || failed+=(floors)
    if ((${#cpp_files[@]})); then
        "$linters/bin/clang-format" --dry-run --Werror "${cpp_files[@]}" || failed+=(clang-format)
    fi
    if ((${#python_files[@]})); then
        need_python
        "$linters/bin/ruff" format --check "${python_files[@]}" || failed+=("ruff format")
        "$linters/bin/ruff" check "${python_files[@]}" || failed+=("ruff check")
        run_mypy || failed+=(mypy)
    fi
    if ((${#unit_files[@]})); then run_clang_tidy || failed+=(clang-tidy); fi
    ((!${#failed[@]})) || die "lint failed: ${failed[*]}"
    echo "Lint is clean"
}
