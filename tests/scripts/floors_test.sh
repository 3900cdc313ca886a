#!/usr/bin/env bash
# Plants one line at a time in an empty tree. A row is: the verdict, the file, the file that it means, and the line.
set -euo pipefail

check=$(realpath "$(dirname "$0")/../../scripts/check_floors.py")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

while read -r expected source target line; do
    cd "$(mktemp -d -p "$work")"
    mkdir -p "$(dirname "$source")" "$(dirname "$target")"
    touch "$target"
    echo "${line:-#include \"$target\"}" >"$source"
    if report=$(python3 "$check" . 2>&1); then verdict=ok; elif [[ $report == "$source:1: "* ]]; then verdict=bad; else verdict=$report; fi
    [[ $verdict == "$expected" ]] || { echo "$source with ${line:-$target}: $verdict, not $expected" && exit 1; }
done <<'ROWS'
ok  sdk/a.cpp runtime/b.hpp
bad sdk/a.cpp ngx_shim/include/ngx/b.hpp #include "ngx/b.hpp"
bad interop/a.cpp runtime/b.hpp # include <runtime/b.hpp>
bad engine/a.cpp interop/b.hpp #include "../interop/b.hpp"
bad shaders/a.h engine/engine.hpp
bad proxy/a.cpp engine/b.hpp
bad interop/a.cpp proxy/b.hpp
ok  proxy/a.cpp common/b.hpp
bad common/a.hpp shaders/b.h
bad interop/d3d11/a.cpp interop/d3d12/b.hpp
ok  interop/d3d11/a.cpp interop/vulkan/b.hpp
bad engine/base/a.cpp engine/models/b.hpp
bad engine/stages/a.cpp engine/b.hpp
ok  engine/base/a.cpp engine/engine.hpp
ok  engine/overlay/a.cpp engine/stages/b.hpp
bad engine/overlay/a.cpp engine/networks/b.hpp
ok  engine/networks/x/a.cpp engine/networks/b.hpp
bad engine/networks/x/a.cpp engine/networks/y/b.hpp
bad engine/networks/a.hpp engine/networks/y/b.hpp
ok  engine/networks/a.cpp engine/networks/y/b.hpp
ok  engine/a.cpp engine/networks/y/b.hpp
bad shaders/networks/x/a.comp shaders/networks/y/b.glsl #include "networks/y/b.glsl"
bad shaders/matrix/a.glsl shaders/networks/y/b.glsl #include "../networks/y/b.glsl"
bad tools/a.cpp tests/b.hpp
bad runtime/a.cpp tools/b.hpp
bad runtime/a.ini b ; as in Ngx
bad common/a.hpp b // NVSDK
ok  runtime/capture/format1.cpp b // NGX
ROWS
