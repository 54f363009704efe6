"""Checks `profile` against Cachegrind, which sees every access of the program's real code."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

Command = Sequence[str | Path]

TOLERANCE = 0.1
TOP_FUNCTIONS = 10
TURN_SECONDS = 0.1
SHORT_TURN_SECONDS = 0.02
PAIRS_OF_RUNS = 15
CACHES = "L1=32K/8/64,L2=512K/8/64,L3=8M/16/64"
VALGRIND = (
    *("valgrind", "--quiet", "--cache-sim=yes"),
    *("--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"),
)
CACHEGRIND = (*VALGRIND, "--tool=cachegrind")
# It has the same simulator, and also knows who called a function.
CALLGRIND = (*VALGRIND, "--tool=callgrind", "--compress-strings=no", "--compress-pos=no")
# `profile` charges these to their callers.
COPIES = re.compile(r"_*(memcpy|memmove|memset|memcmp|memchr|strlen|strcmp|strncmp|strcpy)")


@dataclass
class Run:
    command: Command
    process: subprocess.Popen[bytes] | None = None
    turns: list[tuple[float, float]] = field(default_factory=list)
    cpu_seconds: float = 0  # of all that it started too, once it has ended


def run_in_turns(turn_seconds: float, *commands: Command) -> list[Run]:
    """The turns are short, so that a machine whose speed drifts treats the commands alike."""
    runs = [Run(it) for it in commands]
    try:
        while unfinished := [it for it in runs if not it.cpu_seconds]:
            for run in unfinished:
                start = time.time()
                run.process = run.process or subprocess.Popen(
                    run.command,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
                os.killpg(run.process.pid, signal.SIGCONT)
                time.sleep(turn_seconds)
                os.killpg(run.process.pid, signal.SIGSTOP)
                run.turns.append((start, time.time()))
                has_ended, _, usage = os.wait4(run.process.pid, os.WNOHANG)
                if has_ended:
                    run.cpu_seconds = usage.ru_utime + usage.ru_stime
    finally:
        for run in runs:
            if run.process and not run.cpu_seconds:
                os.killpg(run.process.pid, signal.SIGKILL)
    return runs


def slowdown_outside_frames(cacheduel: str, plain: Command, traced: Command) -> float:
    """From the program's start to its end, without what `profile` does before and after."""
    stamped = ("bash", "-c", 'start=$EPOCHREALTIME; "$@"; echo $start $EPOCHREALTIME >"$0"')
    no_frame = (cacheduel, "profile", "--frames", "1000000-", "-o", os.devnull, "--")
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "plain"), Path(folder, "traced")
        runs = run_in_turns(
            SHORT_TURN_SECONDS,
            (*stamped, files[0], *plain),
            (*no_frame, *stamped, files[1], *traced),
        )
        seconds = []
        for run, file in zip(runs, files, strict=True):
            start, end = map(float, file.read_text().replace(",", ".").split())
            seconds.append(sum(max(0, min(end, b) - max(start, a)) for a, b in run.turns))
    return seconds[1] / seconds[0]


def plain_name(function: str) -> str:
    """Without a return type, arguments, or the ending of a compiler's clone."""
    name, count = function.replace("(anonymous namespace)::", ""), 1
    while count:
        name, count = re.subn(r"<[^<>]*>|\([^()]*\)|\[[^\[\]]*\]", "", name)
    return re.sub(r"\..*", "", name.removesuffix(" ").removesuffix(" const").split(" ")[-1])


def read_misses(path: Path) -> Counter[tuple[str, str]]:
    """By function and callee. The callee is empty for a function's own misses."""
    misses: Counter[tuple[str, str]] = Counter()
    events: list[str] = []
    function = callee = ""
    for line in path.read_text(errors="replace").splitlines():
        if line.startswith("events:"):
            events = line.split()
        elif line.startswith("fn="):
            function = plain_name(line.removeprefix("fn=")).split("'")[0]
        elif line.startswith("cfn="):
            callee = plain_name(line.removeprefix("cfn="))
        elif line[:1].isdigit():
            counts = dict(zip(events, map(int, line.split()), strict=False))
            misses[function, callee] += counts.get("D1mr", 0) + counts.get("D1mw", 0)
            callee = ""
    return misses


def copies_by_caller(command: Command) -> Counter[str]:
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run(
            [*CALLGRIND, f"--callgrind-out-file={file.name}", *command],
            capture_output=True,
            check=False,
        )
        copies: Counter[str] = Counter()
        for (function, callee), count in read_misses(Path(file.name)).items():
            copies[function] += count if COPIES.match(callee) else 0
        return copies


def main(cacheduel: str, plain: str, traced: str, *arguments: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        theirs_file, ours_file = Path(folder, "cachegrind"), Path(folder, "profile.json")
        runs = run_in_turns(
            TURN_SECONDS,
            (*CACHEGRIND, f"--cachegrind-out-file={theirs_file}", plain, *arguments),
            (cacheduel, "profile", "--caches", CACHES, "-o", ours_file, "--", traced, *arguments),
        )
        their_time, our_time = (it.cpu_seconds for it in runs)
        if not (theirs_file.exists() and ours_file.exists()):
            sys.exit("One of the two made no profile; run it by itself to see why.")
        all_theirs = Counter({name: n for (name, _), n in read_misses(theirs_file).items()})
        profile = json.loads(ours_file.read_bytes())["profile"]
    if profile["frames"]:
        sys.exit("Cachegrind counts a whole run, so take CD_FRAME out of the program.")

    ours: Counter[str] = Counter()
    for symbol in profile["symbols"]:
        ours[plain_name(symbol["name"])] += round(symbol["misses"][0])
    copies = copies_by_caller((plain, *arguments))
    theirs = Counter({name: all_theirs[name] + copies[name] for name in ours})
    print(f"{'L1 misses':<44} {'Cachegrind':>14} {'profile':>14}")
    top = [name for name, _ in theirs.most_common(TOP_FUNCTIONS)]
    errors = {name: ours[name] / max(theirs[name], 1) - 1 for name in top}
    for name, error in errors.items():
        print(f"{name[:44]:<44} {theirs[name]:>14,} {ours[name]:>14,} {error:>+8.1%}")
    print(f"{'all traced code':<44} {theirs.total():>14,} {ours.total():>14,}")
    print(f"{'other code':<44} {all_theirs.total() - theirs.total():>14,}")
    print(f"{'CPU seconds':<44} {their_time:>14.2f} {our_time:>14.2f}")
    ratio = ours.total() / theirs.total()
    close = sum(abs(it) <= TOLERANCE for it in errors.values())
    print(
        f"profile has {ratio:.3f}× the misses, "
        f"and takes {our_time / their_time:.2f}× the CPU time. "
        f"{close} of the top {len(top)} functions are within {TOLERANCE:.0%}."
    )
    slowdown = median(
        slowdown_outside_frames(cacheduel, (plain, *arguments), (traced, *arguments))
        for _ in range(PAIRS_OF_RUNS)
    )
    print(f"Outside --frames, the program takes {slowdown:.2f}× as long as its usual build.")
    return 0 if abs(ratio - 1) <= TOLERANCE and close == len(top) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
