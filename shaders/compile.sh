#!/bin/sh
# Usage: compile.sh GLSLC SPIRV_OPT SPIRV_VAL TARGET_ENV SOURCE OUTPUT [GLSLC_OPTION...]
# Compiles, optimises and validates one shader variant, and writes its dependencies to OUTPUT.d.
set -eu
glslc=$1 spirv_opt=$2 spirv_val=$3 environment=$4 source=$5 output=$6
shift 6

"$glslc" --target-env="$environment" -Werror -MD -MF "$output.d" -MT "$output" "$@" "$source" -o "$output.raw"
"$spirv_opt" --target-env="$environment" -O --strip-debug "$output.raw" -o "$output"
"$spirv_val" --target-env "$environment" "$output"
rm "$output.raw"
