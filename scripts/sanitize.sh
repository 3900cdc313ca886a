# Sourced by ./dev: the library and the readers under GCC's sanitizers.

# One folder serves both kinds, so that the shaders are compiled once. ccache makes going back and forth cheap.
sanitized=$root/build-sanitize

# sanitized_build SANITIZERS PROGRAM...: builds them and the library.
sanitized_build() {
    if [[ $(cat "$sanitized/toolchain" 2>/dev/null) == "$sdk" ]]; then
        meson configure "$sanitized" -Db_sanitize="$1" >/dev/null
    else
        rm -rf "$sanitized"
        meson setup "$sanitized" "$root" --native-file "$sdk/native.ini" -Db_sanitize="$1" -Db_lundef=false \
            -Doptimization=g -Dcpp_args="['-isystem', '$sdk/usr/include', '-g1', '-D_GLIBCXX_ASSERTIONS']" >/dev/null
        echo "$sdk" >"$sanitized/toolchain"
    fi
    compile_in "$sanitized" "$sdk" ngx_shim/libnvidia-ngx.so.1 "${@:2}"
}

sanitize_address() {
    sanitized_build address,undefined tests/runtime/faults/fault_tests tests/fuzz/reader_tests
    "$sanitized/tests/runtime/faults/fault_tests"
    "$sanitized/tests/fuzz/reader_tests" '[fuzz]'
}

sanitize_thread() {
    sanitized_build thread tests/runtime/faults/fault_tests
    "$sanitized/tests/runtime/faults/fault_tests" '[threads]'
}

run_sanitize() {
    local kind
    (($#)) || set -- address thread
    for kind; do
        [[ $kind == address || $kind == thread ]] || die "sanitize takes address, thread, or nothing for both"
    done
    use_validation
    export D4R_NGX_LIBRARY=$sanitized/ngx_shim/libnvidia-ngx.so.1 D4R_PIPELINE_CACHE=$sanitized/pipelines
    export ASAN_OPTIONS=detect_stack_use_after_return=1
    export LSAN_OPTIONS="suppressions='$root/tests/support/leaks.supp':print_suppressions=0"
    export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
    export TSAN_OPTIONS=halt_on_error=1
    export VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=1 # so that a report can name the driver
    for kind; do "sanitize_$kind"; done
}
