#!/bin/sh
# Usage: embed.sh FUNCTION FILE...
# Prints the C++ of a function that lists these files, as in engine/base/embedded.hpp. The assembler reads them, in a
# hundredth of the time that a compiler needs for a list of numbers. Their checksums make the text change when they do.
set -eu
function=$1
shift

cat <<'TEXT'
#include "engine/base/embedded.hpp"
#ifdef _WIN32
#define CONSTANTS ".section .rdata,\"dr\"\n"
#else
#define CONSTANTS ".section .rodata\n"
#endif
TEXT
index=0
rows=
for file; do
    index=$((index + 1))
    symbol=${function}_$index
    bytes=$(wc -c <"$file")
    name=$(basename "$file")
    printf '%s\n' "// $(cksum <"$file")" \
        "asm(CONSTANTS \".balign 16\\n$symbol:\\n.incbin \\\"$file\\\"\\n.balign 4, 0\\n.text\\n\");" \
        "extern \"C\" const uint32_t $symbol[$(((bytes + 3) / 4))];"
    rows="$rows{\"${name%.*}\", $symbol, $bytes},"
done
cat <<TEXT
namespace d4r::engine {
std::span<const EmbeddedFile> $function() {
    static constexpr std::array<EmbeddedFile, $index> files{{$rows}};
    return files;
}
}
TEXT
