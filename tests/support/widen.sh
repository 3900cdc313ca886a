#!/bin/sh
# Usage: widen.sh SOURCE OUTPUT GLSLC [GLSLC_OPTION...]
# Compiles a kernel with wide_subgroups.glsl after its version. Lavapipe gets it wrong unless it is optimised.
set -eu
source=$1 output=$2
shift 2
sed '/^#version/a #include "wide_subgroups.glsl"' "$source" |
    "$@" -I"$(dirname "$0")" -O -fshader-stage=compute - -o "$output"
