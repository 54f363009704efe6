"""What ten times the items cost, as a Markdown table.

`cacheduel check` makes the input, and then creates, plays, exports and destroys each variant, so
whatever grows too fast in any of those shows in its total. It takes a tenth of the time of `run`.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from program import Json, call, choose, patterns

FACTOR = 10
PASSED = re.compile(r"^  (\w+).* ok in ", re.MULTILINE)


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    gibibytes: float
    """Resident in the largest process."""
    passed: list[str]


def check(program: Path, selectors: list[str], n: int, variants: list[str]) -> Cost:
    command = [str(program), "check", *selectors, "--n", str(n), "--variant", ",".join(variants)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = "".join(process.stdout or ())
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(output)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20, PASSED.findall(output))


def growth(program: Path, selectors: list[str], n: int, variants: list[str]) -> list[str]:
    small = check(program, selectors, n, variants)
    if not small.passed:
        return ["", "", "", "", "all, at both sizes"]
    if small.passed != variants:
        # Without those that are too slow already, so that both sizes do the same work.
        small = check(program, selectors, n, small.passed)
    large = check(program, selectors, FACTOR * n, small.passed)
    if not large.passed:
        return ["", "", "", "", "all"]
    return [
        f"{large.cpu_seconds:.0f} s",
        f"{large.cpu_seconds / small.cpu_seconds:.1f}×",
        f"{large.gibibytes:.1f} GiB",
        f"{large.gibibytes / small.gibibytes:.1f}×",
        ", ".join(f"`{name}`" for name in small.passed if name not in large.passed),
    ]


def rows(program: Path, pattern: Json, isa: str) -> Iterator[list[str]]:
    n = max(pattern["sizes"])
    own = [variant["name"] for variant in pattern["variants"] if variant["kind"] != "peer"]
    for scenario in (it["name"] for it in pattern["scenarios"]):
        selectors = [pattern["name"], "--scenario", scenario, "--isa", isa]
        title = f"`{pattern['name']}` `{scenario}`"
        yield [title, f"{FACTOR * n:,}", *growth(program, selectors, n, own)]


def main(build: str, *names: str) -> int:
    program = Path(build, "cacheduel")
    listed = {pattern["name"]: pattern for pattern in patterns(program)}
    chosen = choose("pattern", names, listed)
    isa = json.loads(call(program, "doctor", "--json"))["machine"]["isa"]
    print("| Scenario | n | CPU time | Growth | Memory | Growth | Newly skipped |")
    print("|---|--:|--:|--:|--:|--:|---|")
    for name in chosen:
        for cells in rows(program, listed[name], isa):
            print(f"| {' | '.join(cells)} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
