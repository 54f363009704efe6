"""A control for the findings of `cacheduel profile`: their bounds against measured gains."""

import json
import os
import shlex
import tempfile
from pathlib import Path

from program import call, duels_in

PROGRAMS = Path(__file__).parents[2] / "tests" / "data" / "cures"
PROFILED_FRAMES, TRACED_FRAMES, RACED_SECONDS = 400, "20-23", 0.3
LEAST_SHARE_OF_BOUND, LEAST_SHARE_OF_CASES = 1 / 3, 0.8


def bound_and_gain(cacheduel: Path, source: Path, folder: Path) -> tuple[float, float]:
    """As shares of a frame. The bound is 0 unless the first finding is the program's cure."""
    wrapper, variable = ("c++", "CXX") if source.suffix == ".cpp" else ("cc", "CC")
    compiler, *words = shlex.split(os.environ.get(variable, wrapper))
    flags = ["-O2", "-pthread", str(source), "-o"]
    flags[:0] = ["-std=c++17"] if wrapper == "c++" else []
    traced, before, after, results = (folder / it for it in ("traced", "before", "after", "r.json"))
    call(cacheduel, wrapper, *flags, traced)
    call(Path(compiler), *words, *flags, before)
    call(Path(compiler), *words, "-DCURED", *flags, after)

    call(
        cacheduel, "profile", "--frames", TRACED_FRAMES, "-o", results, traced, str(PROFILED_FRAMES)
    )
    profile = json.loads(results.read_text())["profile"]
    cure = source.stem.split("-")[0]
    bound = sum(it["most_gain"] for it in profile["findings"][:1] if it["cure"] == cure)

    frames = str(round(RACED_SECONDS / profile["time"]["seconds"]))
    commands = (shlex.join([str(it), frames]) for it in (before, after))
    call(cacheduel, "race", "--figure", "{us} us for all frames", *commands, "-o", results)
    (duel,) = duels_in(results)
    return bound, 1 - 1 / duel["entries"][1]["speedup"]["estimate"]


def bounds(build: Path) -> bool:
    held = []
    for source in sorted(PROGRAMS.glob("*-*")):
        with tempfile.TemporaryDirectory() as folder:
            bound, gain = bound_and_gain(build / "cacheduel", source, Path(folder))
        held.append(bound > 0 and LEAST_SHARE_OF_BOUND * bound <= gain <= bound)
        print(f"{source.stem:30} at most {bound:4.0%}, measured {gain:4.0%}", flush=True)
    print(f"advice: {sum(held)} of {len(held)} gains are from a third of their bound to all of it")
    return sum(held) >= LEAST_SHARE_OF_CASES * len(held)
