# Sourced by ./dev: the formatters, the linters and the type checker.

# Fills cpp_files, unit_files and python_files from the arguments or, with none, from the whole project.
select_sources() {
    local files file
    if (($#)); then
        mapfile -t files < <(realpath --relative-to "$root" -- "$@")
    else
        files=(.)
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
    done < <(find "${files[@]}" \( -path './build*' -o -path ./dist -o -path './.*' \) -prune -o -type f -print | sort)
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

run_clang_tidy() {
    # Some files include generated headers, which Ninja makes before it compiles anything that needs them.
    compile --quiet build.ninja || return
    local file generated
    mapfile -t generated < <(ninja -C "$build" -t targets all | sed -nE 's/^(.*\.(h|hpp|inc)): CUSTOM_COMMAND.*/\1/p')
    compile --quiet build.ninja "${generated[@]}" || return
    # A file for another platform has no compile command to check it with.
    for file in "${unit_files[@]}"; do
        if grep -qF "\"../$file\"" "$build/compile_commands.json"; then
            echo "$file"
        else
            echo "clang-tidy skips $file, which this build does not compile" >&2
        fi
    done | xargs -r -d '\n' -n 1 -P "$jobs" "$linters/bin/clang-tidy" -p "$build" --quiet \
        --extra-arg=--gcc-toolchain=/usr --extra-arg=--sysroot=/ --extra-arg=--target=x86_64-linux-gnu --extra-arg=-w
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
