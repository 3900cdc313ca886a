"""Fails on an include that points up or sideways between the floors, and on NGX's name below the shims.

Run it from the root, with the files or folders to check.
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

SHIMS = ("ngx_shim", "ffx_shim", "xess_shim", "sdk")
BELOW_SHIMS = ("runtime", "interop", "engine", "shaders", "common")  # from the top down
USES = {
    **{shim: BELOW_SHIMS for shim in SHIMS},
    **{floor: BELOW_SHIMS[index + 1 :] for index, floor in enumerate(BELOW_SHIMS)},
    "proxy": ("common",),
    "tools": (*SHIMS, *BELOW_SHIMS, "proxy"),
}
ENGINE_PARTS = ("base", "models", "stages")  # each may use those before it, and any other folder may use them all
MAY_NAME_NGX = "runtime/capture/format1.cpp"  # migrates the released captures, which hold NGX's keys
SOURCES = {".c", ".cpp", ".h", ".hpp", ".inc", ".cu", ".cuh", ".comp", ".glsl"}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def may_include(source: str, target: str) -> bool:
    """Both are paths from the root."""
    (floor, *folders), (target_floor, *target_folders) = (path.split("/")[:-1] for path in (source, target))
    if floor != target_floor:
        return target_floor in USES[floor]
    part, target_part = "".join(folders[:1]), "".join(target_folders[:1])
    if floor == "interop":
        return {part, target_part} != {"d3d11", "d3d12"}
    if floor not in ("engine", "shaders"):
        return True
    if target_part == "networks" and part:
        chooses_a_network = folders == ["networks"] and source.endswith(".cpp")
        return chooses_a_network or (part == "networks" and target_folders[1:2] in ([], folders[1:2]))
    if floor == "shaders" or not part or part == target_part or target == "engine/engine.hpp":
        return True
    return target_part in (ENGINE_PARTS[: ENGINE_PARTS.index(part)] if part in ENGINE_PARTS else ENGINE_PARTS)


def resolve(source: str, name: str) -> str | None:
    """The file in one of our folders that an include names, if any."""
    for folder in (posixpath.dirname(source), "", "shaders", *(f"{shim}/include" for shim in SHIMS)):
        target = posixpath.normpath(posixpath.join(folder, name))
        if target.split("/")[0] in (*USES, "tests") and Path(target).is_file():
            return target
    return None


def faults(file: Path) -> Iterator[str]:
    source, floor = file.as_posix(), file.parts[0]
    if floor not in USES or not file.is_file() or b"\0" in (content := file.read_bytes()):
        return
    for number, line in enumerate(content.decode(errors="replace").split("\n"), 1):
        include = INCLUDE.match(line) if file.suffix in SOURCES else None
        if include and (target := resolve(source, include[1])) and not may_include(source, target):
            yield f"{source}:{number}: may not include {target}"
        elif floor in BELOW_SHIMS and source != MAY_NAME_NGX and re.search("(?i)ngx|nvsdk", line):
            yield f"{source}:{number}: names NGX below the shims"


if __name__ == "__main__":
    files = sorted(file for path in map(Path, sys.argv[1:]) for file in (path.rglob("*") if path.is_dir() else [path]))
    sys.exit("\n".join(fault for file in files for fault in faults(file)) or None)
