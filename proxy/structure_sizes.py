"""Reads the preprocessed Vulkan header and writes a switch case with the size of each chainable structure."""

import re
import sys
from pathlib import Path


def main() -> None:
    header = Path(sys.argv[1]).read_text(encoding="utf-8")
    # A structure and its sType have the same letters. Aliases have no number, and so are left out.
    types = {
        name.replace("_", "").lower(): f"VK_STRUCTURE_TYPE_{name}"
        for name in re.findall(r"VK_STRUCTURE_TYPE_(\w+) = \d+", header)
    }
    for name in re.findall(r"typedef struct Vk(\w+) \{\s+VkStructureType\s+sType;", header):
        if name.lower() in types:
            print(f"case {types[name.lower()]}: return sizeof(Vk{name});")


if __name__ == "__main__":
    main()
