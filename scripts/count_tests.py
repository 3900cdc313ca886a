"""Adds up Meson's and pytest's reports into the last line of `./dev test`, and fails if anything did."""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

MESON_OUTCOMES = {"OK": "passed", "SKIP": "skipped"}


def count_catch2(output: str) -> Counter[str]:
    """Reads the closing summary of a Catch2 program, which has one form for a clean run and one for the rest."""
    if clean := re.search(r"^All tests passed \(\d+ assertions? in (\d+) test cases?\)", output, re.MULTILINE):
        return Counter(passed=int(clean[1]))
    mixed = re.search(r"^test cases:.*", output, re.MULTILINE)
    totals = re.findall(r"(\d+) (passed|failed|skipped)", mixed[0] if mixed else "")
    counts: Counter[str] = Counter()
    for number, outcome in totals:
        counts[outcome] += int(number)
    return counts


def count_meson(report: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in report.read_text(encoding="utf-8").splitlines():
        program = json.loads(line)
        outcome = MESON_OUTCOMES.get(program["result"], "failed")
        cases = count_catch2(program.get("stdout", ""))
        # A program that is not Catch2's counts as one test, and so does a crash or a timeout.
        if not cases or (outcome == "failed" and not cases["failed"]):
            cases[outcome] += 1
        counts += cases
    return counts


def count_pytest(report: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for case in ElementTree.parse(report).iter("testcase"):
        tags = {child.tag for child in case}
        counts["failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"] += 1
    return counts


def main() -> int:
    total: Counter[str] = Counter()
    for report in map(Path, sys.argv[1:]):
        count = count_pytest if report.suffix == ".xml" else count_meson
        counts = count(report) if report.exists() else Counter()
        if not counts:
            print(f"No test ran for {report.name}, which counts as a failure")
            counts["failed"] = 1
        total += counts
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
