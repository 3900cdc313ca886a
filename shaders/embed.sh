#!/bin/sh
# Usage: embed.sh FUNCTION FILE...
# Prints the C++ of a function from engine/embedded.hpp that lists these files.
set -eu
function=$1
shift

echo '#include "engine/embedded.hpp"'
echo 'namespace d4r::engine {'
echo "std::span<const EmbeddedFile> $function() {"
index=0
rows=
for file; do
    index=$((index + 1))
    echo "static constexpr uint32_t file${index}[] = {"
    od -An -v -tx4 "$file" | sed 's/ \([0-9a-f]\{8\}\)/0x\1,/g'
    echo '};'
    name=$(basename "$file")
    rows="$rows{\"${name%.*}\", file$index, $(wc -c <"$file")},"
done
echo "static constexpr std::array<EmbeddedFile, $index> files{{$rows}};"
echo 'return files;'
echo '}'
echo '}'
