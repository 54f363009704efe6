"""Controls for the measuring method, each with a known right answer."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any

SELF_RACES = 40
MOST_FALSE_WINNERS = 1
SELF_RACE_SIZES = ("300", "3k", "20k", "100k", "400k")
DOUBLE_WORK_RANGE = (1.9, 2.1)
# Sizes at which twice the data stays in the same cache level, so that twice the time is right.
DOUBLE_WORK = (("entities", "contiguous", "2k"), ("collision", "naive", "2k"))
COMPARISONS = 10
SAME_BUILD = ("particles", "entities", "hotcold", "--n", "3k,200k")
SLOWED = ("particles", "--n", "100,1k", "--variant", "tunable,steady,bitset,flag_skip")


def run(program: Path, results: Path, *selectors: str, slowdown: int = 0) -> str:
    command = [str(program), "run", *selectors, "-o", str(results)]
    environment = {**os.environ, "PLANTED_SLOWDOWN": str(slowdown)}
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def race(program: Path, *selectors: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.json")
        tables = run(program, results, *selectors)
        duel: dict[str, Any] = json.loads(results.read_text())["duels"][0]
    if any(entry["status"] != "ok" for entry in duel["entries"]):
        sys.exit(f"not every entry was timed:\n{tables}")
    return duel


def describe(duel: dict[str, Any]) -> str:
    entry = duel["entries"][1]
    speedup = "{estimate:.3f} [{low:.3f}, {high:.3f}]".format(**entry["speedup"])
    return f"{duel['pattern']:11} {entry['variant']:19} n={duel['params']['n']:<7} {speedup}"


def self_race(build: Path) -> bool:
    program = build / "cacheduel"
    listing = json.loads(subprocess.check_output([str(program), "list", "--json"]))
    # The last variants of a pattern are those that are quick enough at every size.
    fields = [
        [
            (pattern["name"], variant["name"])
            for variant in pattern["variants"]
            if pattern["scenarios"][0]["name"] in variant["scenarios"]
        ][-2:]
        for pattern in listing["patterns"]
    ]
    entrants = [field[place] for place in (1, 0) for field in fields]
    winners = 0
    for index, (pattern, variant) in enumerate(islice(cycle(entrants), SELF_RACES)):
        size = SELF_RACE_SIZES[index % len(SELF_RACE_SIZES)]
        duel = race(program, pattern, "--variant", f"{variant},{variant}", "--n", size)
        winners += duel["winner"] is not None
        print(describe(duel), "FALSE WINNER" if duel["winner"] else "no winner", flush=True)
    print(f"self-race: no winner in {SELF_RACES - winners} of {SELF_RACES} runs")
    return winners <= MOST_FALSE_WINNERS


def double_work(build: Path) -> bool:
    program = build / "tests" / "cacheduel-planted"
    least, most = DOUBLE_WORK_RANGE
    within = 0
    for pattern, variant, size in DOUBLE_WORK:
        duel = race(program, pattern, "--variant", f"{variant}_twice,{variant}", "--n", size)
        within += least <= duel["entries"][1]["speedup"]["estimate"] <= most
        print(describe(duel), flush=True)
    print(f"double-work: {within} of {len(DOUBLE_WORK)} measured {least}× to {most}×")
    return within == len(DOUBLE_WORK)


def failed_gates(program: Path, selectors: tuple[str, ...], slowdown: int) -> int:
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old.json"), Path(folder, "new.json")
        for _ in range(COMPARISONS):
            run(program, old, *selectors)
            run(program, new, *selectors, slowdown=slowdown)
            command = [str(program), "compare", str(old), str(new), "--fail-on-regression", "10"]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            failed += done.returncode == 1
            print(done.stdout.splitlines()[-1], *done.stderr.splitlines(), flush=True)
    return failed


def same_build(build: Path) -> bool:
    passed = COMPARISONS - failed_gates(build / "cacheduel", SAME_BUILD, 0)
    print(f"same-build: compare passed {passed} of {COMPARISONS} pairs of runs")
    return passed >= COMPARISONS - 1


def slowdown(build: Path) -> bool:
    caught = failed_gates(build / "tests" / "cacheduel-planted", SLOWED, 30)
    print(f"slowdown: compare caught 30% in {caught} of {COMPARISONS} pairs of runs")
    return caught >= COMPARISONS - 1


CONTROLS: dict[str, Callable[[Path], bool]] = {
    "self-race": self_race,
    "double-work": double_work,
    "same-build": same_build,
    "slowdown": slowdown,
}


def main(build: str, *names: str) -> int:
    for name in names:
        if name not in CONTROLS:
            print(f"unknown control '{name}'. Choose from: {', '.join(CONTROLS)}", file=sys.stderr)
            return 2
    passed = [CONTROLS[name](Path(build)) for name in names or CONTROLS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
