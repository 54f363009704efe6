"""Checks the cache model against Callgrind, which sees every access of the real machine code."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

TOLERANCE = 0.1
# Callgrind takes only a power of two of sets, so the comparison has caches of its own.
CACHES = "L1=32K/8/64,L2=512K/8/64,L3=8M/16/64"
CALLGRIND = (
    *("valgrind", "--quiet", "--tool=callgrind", "--cache-sim=yes"),
    *("--instr-atstart=no", "--collect-atstart=no", "--trace-children=yes"),
    *("--I1=32768,8,64", "--D1=32768,8,64", "--LL=524288,8,64"),
)


def run(*command: str | Path) -> None:
    done = subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
    if done.returncode != 0:
        sys.exit(done.returncode)


def read_dumps(folder: Path) -> dict[str, int]:
    """L1 data misses, by the name of the dump."""
    misses = {}
    for path in folder.glob("callgrind.*"):
        text = path.read_text(errors="replace")
        name = re.search(r"^desc: Trigger: Client Request: (.*)", text, re.MULTILINE)
        fields = dict(re.findall(r"^(events|totals): (.*)", text, re.MULTILINE))
        if name:
            counts = dict(zip(fields["events"].split(), fields["totals"].split(), strict=False))
            misses[name[1]] = int(counts.get("D1mr", 0)) + int(counts.get("D1mw", 0))
    return misses


def judge(cache: dict[str, Any], simulated: float, counted: float) -> str:
    if abs(simulated - counted) <= TOLERANCE * counted:
        return "agrees"
    return "partial" if cache["partial"] else "DIFFERS"


def main(build: str, *selectors: str) -> int:
    with tempfile.TemporaryDirectory() as name:
        folder, program = Path(name), Path(build, "cacheduel")
        results = folder / "results.json"
        run(program, "analyze", *selectors, "--caches", CACHES, "-o", results)
        duels = json.loads(results.read_text())["duels"]
        if any(duel["params"]["cache"] == "cold" for duel in duels):
            sys.exit("Callgrind does not model the flushes of cache=cold")
        driver = Path(build, "tests", "callgrind-driver")
        run(*CALLGRIND, f"--callgrind-out-file={folder}/callgrind.%p", driver, results)
        dumps = read_dumps(folder)

    verdicts = []
    print(f"{'L1 misses per frame':61} {'simulated':>11} {'Callgrind':>11}  ratio")
    for d, duel in enumerate(duels):
        for e, entry in enumerate(duel["entries"]):
            if cache := entry["cache"]:
                simulated = cache["levels"][0]["misses_per_frame"]
                counted = dumps[f"{d}/{e}"] / cache["frames"]
                verdicts.append(judge(cache, simulated, counted))
                print(
                    f"{duel['pattern']:11} {duel['scenario']:15} {duel['params']['n']:<13} "
                    f"{entry['label']:19} {simulated:11.0f} {counted:11.0f}  "
                    f"{f'{simulated / counted:.3f}' if counted else '-':5}  {verdicts[-1]}"
                )
    print("; ".join(f"{verdict}: {verdicts.count(verdict)}" for verdict in sorted(set(verdicts))))
    return 1 if "DIFFERS" in verdicts or not verdicts else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
