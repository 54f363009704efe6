"""Controls for `cacheduel race`, and the same two for hyperfine."""

import json
import math
import shlex
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from program import call, duels_in

RUN_SECONDS = 0.2
SELF_RACES, MOST_FALSE_WINNERS = 100, 1
EXTRA_SHARE, EXTRA_WORK_RACES, LEAST_FOUND = 0.1, 20, 19
MOST_RACE_SECONDS = 60


@dataclass(frozen=True)
class Verdict:
    winner: int | None
    """The index of its command."""
    ratio: float
    """The second command's time over the first's."""


Judge = Callable[[Path, list[str], Path], Verdict]


def by_cacheduel(build: Path, commands: list[str], results: Path) -> Verdict:
    call(build / "cacheduel", "race", *commands, "-o", results)
    (duel,) = duels_in(results)
    labels = [entry["label"] for entry in duel["entries"]]
    winner = labels.index(duel["winner"]) if duel["winner"] else None
    return Verdict(winner, 1 / duel["entries"][1]["speedup"]["estimate"])


def by_hyperfine(_build: Path, commands: list[str], results: Path) -> Verdict:
    """It prints "R ± E times faster" and no verdict, so a winner is one for which R - E > 1."""
    program = shutil.which("hyperfine") or sys.exit("this control needs hyperfine")
    call(Path(program), "--warmup", "2", "--export-json", results, *commands)
    both = json.loads(results.read_text())["results"]
    ratio = both[1]["mean"] / both[0]["mean"]
    lead = max(ratio, 1 / ratio)
    error = lead * math.hypot(*(it["stddev"] / it["mean"] for it in both))
    return Verdict(int(ratio < 1) if lead - error > 1 else None, ratio)


def seconds_for(game: Path, frames: int) -> float:
    start = time.monotonic()
    call(game, str(frames), "0")
    return time.monotonic() - start


def races(build: Path, judge: Judge, extra: float, count: int) -> Iterator[tuple[Verdict, float]]:
    """Each with its seconds. The rival is a copy of the file, as another build would be."""
    game = build / "tests" / "small-game"
    frames = 1000
    for _ in range(2):
        frames = round(frames * RUN_SECONDS / median(seconds_for(game, frames) for _ in range(5)))
    for _ in range(count):
        with tempfile.TemporaryDirectory() as folder:
            copy = shutil.copy(game, Path(folder, "copy"))
            commands = [
                shlex.join([str(game), str(frames), "0"]),
                shlex.join([str(copy), str(frames), str(round(extra * frames))]),
            ]
            start = time.monotonic()
            verdict = judge(build, commands, Path(folder, "results.json"))
            seconds = time.monotonic() - start
        outcome = "no winner" if verdict.winner is None else f"command {verdict.winner + 1} wins"
        print(f"{verdict.ratio:.3f}× in {seconds:4.1f} s: {outcome}", flush=True)
        yield verdict, seconds


def describe(played: list[tuple[Verdict, float]]) -> str:
    ratios, seconds = [it.ratio for it, _ in played], [it for _, it in played]
    return (
        f"measured {min(ratios):.2f}× to {max(ratios):.2f}×, "
        f"in a median of {median(seconds):.0f} s and at most {max(seconds):.0f} s"
    )


def self_race(build: Path, judge: Judge = by_cacheduel) -> bool:
    played = list(races(build, judge, 0, SELF_RACES))
    winners = sum(verdict.winner is not None for verdict, _ in played)
    print(f"a program against itself: {winners} false winners in {SELF_RACES}; {describe(played)}")
    return winners <= MOST_FALSE_WINNERS


def extra_work(build: Path, judge: Judge = by_cacheduel) -> bool:
    played = list(races(build, judge, EXTRA_SHARE, EXTRA_WORK_RACES))
    found = sum(it.winner == 0 and seconds < MOST_RACE_SECONDS for it, seconds in played)
    print(f"10% more work: found in {found} of {EXTRA_WORK_RACES} races; {describe(played)}")
    return found >= LEAST_FOUND


def for_hyperfine(build: Path) -> bool:
    """For comparison only, so its misses fail nothing."""
    self_race(build, by_hyperfine)
    extra_work(build, by_hyperfine)
    return True
