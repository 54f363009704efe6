"""Controls for the measuring method, each with a known right answer."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice, permutations, product
from pathlib import Path
from statistics import geometric_mean, median

import advice_controls
import command_controls
import layout_controls
from program import Json, call, choose, duels_in, patterns, race, timed

SELF_RACES = 200
BUSY_RACES = 40
MOST_MISSED_WHEN_BUSY = 1
SIMULATED_RACES = 30_000
TESTS = Path(__file__).resolve().parents[2] / "tests"
RECORDED_NOISE = TESTS / "data/recorded-noise.txt"
SELF_RACE_SIZES = ("300", "3k", "20k", "100k", "400k")
DOUBLE_WORK_RANGE = (1.9, 2.1)
EXTRA_WORK_DUELS = 100
LEAST_EXTRA_WORK_FOUND = 95
EXTRA_WORK_SIZES = ("1500", "2k", "3k", "4k", "5k")
# The variants with planted work are built for this.
PORTABLE = ("--isa", "portable")
ORDER_SIZES = "3k,100k"
# Each power of two between its neighbours.
CLIFF_SIZES = ((4000, 4096, 4200), (64000, 65536, 67000))
STEEPEST_STEP = 1.25
COMPARISONS = 10
GAP_TO_EXPLAIN = 2
LEAST_SHARE_EXPLAINED = 0.9
MOST_INTERVALS_APART = 0.02
PLAIN_LOOP_RATIO = 1.15
PLAIN_LOOP_TURNS = 5
# From 16 KiB to 64 MiB.
STRUCT_COUNTS = ("128", "3k", "16k", "32k", "48k", "64k", "128k", "512k")
# The slowest of each keeps the caches from the others for longest.
LOOPED_VARIANTS = {
    "entities": ("pointer", "contiguous", "soa_simd"),
    "particles": ("flag_skip", "soa_simd"),
    "hotcold": ("fat", "split_parallel"),
    "manager": ("hash", "packed_simd"),
}


@dataclass(frozen=True)
class Subject:
    """What the controls race."""

    options: tuple[str, ...]
    double_work: tuple[tuple[str, str, str], ...]
    """At sizes where twice the data stays in one cache level, so that twice the time is right."""
    extra_work: tuple[str, tuple[str, ...]]
    same_build: tuple[str, ...]
    slowed: tuple[str, ...]


BUILT_IN = Subject(
    options=(),
    double_work=(("entities", "contiguous", "2k"), ("collision", "naive", "2k")),
    extra_work=("entities", ("contiguous", "inline", "soa", "pointer")),
    same_build=("particles", "entities", "hotcold", "--n", "3k,200k"),
    slowed=("particles", "--n", "100,1k", "--variant", "tunable,steady,bitset,flag_skip"),
)
OWN_DUEL = Subject(
    options=("--add", str(TESTS / "planted/own_duel.c")),
    double_work=(("hashing", "array", "2k"), ("hashing", "array", "20k")),
    extra_work=("hashing", ("array", "list")),
    same_build=("--n", "3k,200k", "--variant", "array,list,tunable"),
    slowed=("--n", "300,3k", "--variant", "tunable,array,array_plus_5,list"),
)


def race_all(program: Path, *selectors: str) -> Json:
    (duel,) = race(program, *selectors)
    for entry in duel["entries"]:
        if entry["status"] != "ok":
            sys.exit(f"{entry['label']} was not timed: {entry['reason']}")
    return duel


def own_variants(pattern: Json) -> list[str]:
    """Those that race in its default scenario."""
    return [
        variant["name"]
        for variant in pattern["variants"]
        if variant["kind"] != "peer" and pattern["scenarios"][0]["name"] in variant["scenarios"]
    ]


def describe(duel: Json) -> str:
    entry = duel["entries"][1]
    speedup = "{estimate:.3f} [{low:.3f}, {high:.3f}]".format(**entry["speedup"])
    return f"{duel['pattern']:11} {entry['variant']:19} n={duel['params']['n']:<7} {speedup}"


def race_selves(build: Path, subject: Subject, races: int, *selectors: str) -> list[Json]:
    program = build / "cacheduel"
    # The last variants of a pattern are those that are quick enough at every size.
    entrants = [
        (pattern["name"], own_variants(pattern)[place])
        for place in (-1, -2)
        for pattern in patterns(program, *subject.options)
    ]
    duels = []
    for index, (pattern, variant) in enumerate(islice(cycle(entrants), races)):
        size = SELF_RACE_SIZES[index % len(SELF_RACE_SIZES)]
        twice = f"{variant},{variant}"
        duel = race_all(
            program, pattern, "--variant", twice, "--n", size, *selectors, *subject.options
        )
        print(describe(duel), "FALSE WINNER" if duel["winner"] else duel["outcome"], flush=True)
        duels.append(duel)
    return duels


def self_race(build: Path, subject: Subject = BUILT_IN) -> bool:
    winners = sum(duel["winner"] is not None for duel in race_selves(build, subject, SELF_RACES))
    print(f"self-race: no winner in {SELF_RACES - winners} of {SELF_RACES} runs")
    return winners == 0


def busy_core(build: Path, subject: Subject = BUILT_IN) -> bool:
    cpu = max(os.sched_getaffinity(0))
    with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as neighbour:
        try:
            os.sched_setaffinity(neighbour.pid, {cpu})
            duels = race_selves(build, subject, BUSY_RACES, "--cpu", str(cpu))
        finally:
            neighbour.kill()
    winners = sum(duel["winner"] is not None for duel in duels)
    warned = sum(any(it.startswith("noise") for it in duel["warnings"]) for duel in duels)
    print(f"busy-core: no winner in {BUSY_RACES - winners}, a warning in {warned} of {BUSY_RACES}")
    return max(winners, BUSY_RACES - warned) <= MOST_MISSED_WHEN_BUSY


def order(build: Path, subject: Subject = BUILT_IN) -> bool:
    program = build / "cacheduel"
    outcomes = []
    for pattern in patterns(program, *subject.options):
        selectors = (pattern["name"], *subject.options, "--n", ORDER_SIZES, "--variant")
        variants = own_variants(pattern)
        forward = race(program, *selectors, ",".join(variants))
        backward = race(program, *selectors, ",".join(reversed(variants)))
        for pair in zip(forward, backward, strict=True):
            one, other = (set(duel["contenders"]) for duel in pair)
            outcomes.append("same" if one == other else "overlap" if one & other else "FLIPPED")
            leaders = " / ".join(",".join(sorted(names)) for names in (one, other))
            where = f"{pattern['name']:11} n={pair[0]['params']['n']:<7}"
            print(where, f"{outcomes[-1]:8}", leaders, flush=True)
    same, overlap, flipped = map(outcomes.count, ("same", "overlap", "FLIPPED"))
    print(f"order: {same} verdicts are the same, {overlap} overlap and {flipped} flipped")
    return flipped == 0


def against_textbook(duel: Json, label: str) -> float:
    """An entry's time over that of the textbook variants, which takes the machine's drift out."""
    entries = timed(duel)
    rivals = (it["speedup"]["estimate"] for it in entries.values() if it["kind"] == "textbook")
    return geometric_mean(rivals) / float(entries[label]["speedup"]["estimate"])


def power_of_two(build: Path) -> bool:
    program = build / "cacheduel"
    steps = []
    for pattern in patterns(program):
        # The last three are quick at these sizes, and grow alike.
        variants = ",".join(own_variants(pattern)[-3:])
        for sizes in CLIFF_SIZES:
            selectors = ("--n", ",".join(map(str, sizes)), "--variant", variants)
            duels = race(program, pattern["name"], *selectors)
            for label in (it["label"] for it in duels[0]["entries"] if it["kind"] == "tuned"):
                below, at, above = (against_textbook(duel, label) for duel in duels)
                steps.append(at / max(below, above))
                print(
                    f"{pattern['name']:11} {label:19} n={sizes[1]:<7} {steps[-1]:.2f}×", flush=True
                )
    print(f"power-of-two: at worst {max(steps):.2f}× the time at the slower size beside it")
    return max(steps) <= STEEPEST_STEP


def double_work(build: Path, subject: Subject = BUILT_IN) -> bool:
    program = build / "tests" / "cacheduel-planted"
    least, most = DOUBLE_WORK_RANGE
    within = 0
    for pattern, variant, size in subject.double_work:
        rivals = f"{variant}_twice,{variant}"
        duel = race_all(
            program, pattern, "--variant", rivals, "--n", size, *PORTABLE, *subject.options
        )
        within += least <= duel["entries"][1]["speedup"]["estimate"] <= most
        print(describe(duel), flush=True)
    print(f"double-work: {within} of {len(subject.double_work)} measured {least}× to {most}×")
    return within == len(subject.double_work)


def extra_work(build: Path, subject: Subject = BUILT_IN) -> bool:
    program = build / "tests" / "cacheduel-planted"
    found = 0
    pattern, variants = subject.extra_work
    for variant, size in islice(cycle(product(variants, EXTRA_WORK_SIZES)), EXTRA_WORK_DUELS):
        rivals = f"{variant}_plus_5,{variant}"
        duel = race_all(
            program, pattern, "--variant", rivals, "--n", size, *PORTABLE, *subject.options
        )
        found += duel["winner"] == variant
        print(describe(duel), duel["outcome"], flush=True)
    print(f"extra-work: 5% more work lost {found} of {EXTRA_WORK_DUELS} duels")
    return found >= LEAST_EXTRA_WORK_FOUND


def over_plain_loop(
    build: Path, selectors: tuple[str, ...], variants: tuple[str, ...]
) -> list[float]:
    """For each variant. Duels and loops take turns, since the machine drifts."""
    ratios: dict[str, list[float]] = {variant: [] for variant in variants}
    for _ in range(PLAIN_LOOP_TURNS):
        duel = race_all(build / "cacheduel", *selectors, "--variant", ",".join(variants))
        for variant, entry in timed(duel).items():
            looped = call(build / "tests" / "plain-loop", *selectors, "--variant", variant)
            ratios[variant].append(entry["ns_per_frame"] / float(looped))
    found = [median(ratios[variant]) for variant in variants]
    words = (f"{variant} {ratio:.2f}×" for variant, ratio in zip(variants, found, strict=True))
    print(f"{duel['pattern']:11} n={duel['params']['n']:<7}", *words, flush=True)
    return found


def plain_loop(build: Path) -> bool:
    ratios = []
    adding = ("--add", str(TESTS / "planted/large_structs.c"))
    for size in STRUCT_COUNTS:
        ratios += over_plain_loop(build, (*adding, "--n", size), ("in_order", "shuffled"))
    for pattern in patterns(build / "cacheduel"):
        for size in pattern["sizes"] if pattern["name"] in LOOPED_VARIANTS else ():
            scenario = pattern["scenarios"][0]["name"]
            selectors = (pattern["name"], "--scenario", scenario, "--n", str(size))
            ratios += over_plain_loop(build, selectors, LOOPED_VARIANTS[pattern["name"]])
    within = sum(1 / PLAIN_LOOP_RATIO <= ratio <= PLAIN_LOOP_RATIO for ratio in ratios)
    print(
        f"plain-loop: {within} of {len(ratios)} entries are within 15% of a plain loop, "
        f"and take {min(ratios):.2f}× to {max(ratios):.2f}× its time"
    )
    return within == len(ratios)


def stopping_rule(build: Path) -> bool:
    winners = int(
        call(build / "tests" / "stopping-simulation", RECORDED_NOISE, str(SIMULATED_RACES))
    )
    print(f"stopping-rule: {winners} false winners in {SIMULATED_RACES:,} simulated races")
    return 1000 * winners < SIMULATED_RACES


def failed_gates(program: Path, selectors: tuple[str, ...], slowdown: int) -> int:
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old.json"), Path(folder, "new.json")
        for _ in range(COMPARISONS):
            call(program, "run", *selectors, "-o", old)
            call(program, "run", *selectors, "-o", new, env={"PLANTED_SLOWDOWN": str(slowdown)})
            command = [str(program), "compare", str(old), str(new), "--fail-on-regression", "10"]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            failed += done.returncode == 1
            print(done.stdout.splitlines()[-1], *done.stderr.splitlines(), flush=True)
    return failed


def same_build(build: Path, subject: Subject = BUILT_IN) -> bool:
    passed = COMPARISONS - failed_gates(
        build / "cacheduel", subject.same_build + subject.options, 0
    )
    print(f"same-build: compare passed {passed} of {COMPARISONS} pairs of runs")
    return passed >= COMPARISONS - 1


def slowdown(build: Path, subject: Subject = BUILT_IN) -> bool:
    caught = failed_gates(
        build / "tests" / "cacheduel-planted", subject.slowed + subject.options, 30
    )
    print(f"slowdown: compare caught 30% in {caught} of {COMPARISONS} pairs of runs")
    return caught >= COMPARISONS - 1


def speedups_in(run: Json) -> dict[str, tuple[float, float]]:
    return {
        f"{duel['pattern']} {duel['scenario']} {duel['params']} {label} over {duel['baseline']}": (
            entry["speedup"]["low"],
            entry["speedup"]["high"],
        )
        for duel in run["duels"]
        for label, entry in timed(duel).items()
        if not duel["narrows"] and not entry["is_baseline"]
    }


def thresholds_in(run: Json) -> dict[str, tuple[float, float]]:
    ends = {it["pattern"]: (it["pays"], it["stops"]) for it in run["thresholds"]}
    return {name: (min(pair), max(pair)) for name, pair in ends.items() if None not in pair}


def count_apart(runs: list[dict[str, tuple[float, float]]]) -> tuple[int, int]:
    """How many of the ranges that both runs have do not overlap, and how many there are."""
    one, other = runs
    shared = [name for name in one if name in other]
    apart = [it for it in shared if one[it][0] > other[it][1] or other[it][0] > one[it][1]]
    for name in apart:
        print(name, one[name], other[name])
    return len(apart), len(shared)


def two_runs(build: Path) -> bool:
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        for name in ("one.json", "other.json"):
            call(build / "cacheduel", "run", "--no-summary", "-o", Path(folder, name))
            runs.append(json.loads(Path(folder, name).read_text()))
    apart, pairs = count_apart([speedups_in(run) for run in runs])
    moved, thresholds = count_apart([thresholds_in(run) for run in runs])
    print(
        f"two-runs: {apart} of {pairs} intervals are apart, and {moved} of {thresholds} thresholds"
    )
    return apart < MOST_INTERVALS_APART * pairs and moved == 0


def causes(build: Path) -> bool:
    program = build / "cacheduel"
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.json")
        call(program, "run", "--no-summary", "-o", results)
        call(program, "probe", "--into", results)
        call(program, "analyze", "--into", results)
        found = [
            (slower["causes"] or {}).get(faster["label"])
            for duel in duels_in(results)
            for slower, faster in permutations(timed(duel).values(), 2)
            if not duel["narrows"]
            and slower["ns_per_frame"] > GAP_TO_EXPLAIN * faster["ns_per_frame"]
        ]
    share = sum(map(bool, found)) / len(found)
    print(f"causes: {share:.1%} of {len(found):,} pairs that differ by over 2× have a cause")
    return share >= LEAST_SHARE_EXPLAINED


CONTROLS: dict[str, Callable[[Path], bool]] = {
    "self-race": self_race,
    "busy-core": busy_core,
    "order": order,
    "power-of-two": power_of_two,
    "double-work": double_work,
    "extra-work": extra_work,
    "plain-loop": plain_loop,
    "stopping-rule": stopping_rule,
    "two-runs": two_runs,
    "same-build": same_build,
    "slowdown": slowdown,
    "causes": causes,
    "own-self-race": partial(self_race, subject=OWN_DUEL),
    "own-busy-core": partial(busy_core, subject=OWN_DUEL),
    "own-order": partial(order, subject=OWN_DUEL),
    "own-double-work": partial(double_work, subject=OWN_DUEL),
    "own-extra-work": partial(extra_work, subject=OWN_DUEL),
    "own-same-build": partial(same_build, subject=OWN_DUEL),
    "own-slowdown": partial(slowdown, subject=OWN_DUEL),
    "program-self-race": command_controls.self_race,
    "program-extra-work": command_controls.extra_work,
    "hyperfine": command_controls.for_hyperfine,
    "advice": advice_controls.bounds,
    "layout-by-hand": layout_controls.by_hand,
    "layout-search": layout_controls.search,
}


def main(build: str, *names: str) -> int:
    passed = [CONTROLS[name](Path(build)) for name in choose("control", names, CONTROLS)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
