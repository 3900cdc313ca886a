"""Fails unless the table in docs/compatibility.md claims just the rows, APIs and ABIs that tests are tagged with."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
APIS = ("vulkan", "d3d11", "d3d12")
ABIS = ("ffx", "xess", "d4r")


def tagged() -> set[tuple[int, str]]:
    found: set[tuple[int, str]] = set()
    for source in (ROOT / "tests").rglob("*_test.cpp"):
        for row, tags in re.findall(r'\[row(\d+)\]([^"]*)"', source.read_text(encoding="utf-8")):
            found |= {(int(row), api) for api in APIS + ABIS if f"[{api}]" in tags}
    return found


def claimed() -> set[tuple[int, str]]:
    found: set[tuple[int, str]] = set()
    page = (ROOT / "docs/compatibility.md").read_text(encoding="utf-8")
    for row, rest in re.findall(r"^\| (\d+) \|(.*)\|$", page, re.MULTILINE):
        *cells, abis = rest.split("|")[-len(APIS) - 1 :]
        found |= {(int(row), abi) for abi in ABIS if abi in abis}
        found |= {(int(row), api) for api, cell in zip(APIS, cells, strict=True) if cell.strip() != "-"}
    return found


def main() -> int:
    tests, table = tagged(), claimed()
    for row, api in sorted(tests ^ table):
        print(f"Row {row} on {api} is", "in the table but has no test" if (row, api) in table else "not in the table")
    return 0 if table and tests == table else 1


if __name__ == "__main__":
    sys.exit(main())
