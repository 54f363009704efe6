"""Controls for `layout`: its code against code by hand, and its search against every grouping."""

import math
import random
import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from program import Json, race, timed

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ("streaming", "rare_fields", "random_access")
SIZES = "30k,300k"
CLOSE_ENOUGH = 1.1
SEARCHED_STRUCTS = 8
FIELDS = "abcd"
FINALISTS = 3
MOST_PROCESSES = 150
GROUPED = ("grouped", "soa", "hot_cold", "reordered")


def time_of(duel: Json, label: str) -> float:
    return float(timed(duel)[label]["ns_per_frame"])


def settled_ratio(build: Path, selectors: tuple[str, ...], label: str, rival: str) -> float:
    """Near the size of a shared last cache, one process differs from the next by a quarter. So the
    two race alone, again and again, until it is clear on which side of CLOSE_ENOUGH they are."""
    logs: list[float] = []
    while len(logs) < MOST_PROCESSES:
        (duel,) = race(build / "cacheduel", *selectors, "--variant", f"{label},{rival}")
        times = [
            [statistics.median(it["cpu_ns"]) for it in timed(duel)[name]["samples"]]
            for name in (label, rival)
        ]
        logs += [math.log(own / other) for own, other in zip(*times, strict=False)]
        error = statistics.stdev(logs) / math.sqrt(len(logs))
        if abs(statistics.mean(logs) - math.log(CLOSE_ENOUGH)) > 2.5 * error:
            break
    return math.exp(statistics.mean(logs))


def by_hand(build: Path) -> bool:
    worst = 0.0
    for example in EXAMPLES:
        files = ("--add", str(ROOT / f"examples/layout_{example}.c"))
        files_by_hand = (*files, "--add", str(ROOT / f"tests/by_hand/{example}.c"))
        for duel in race(build / "cacheduel", *files_by_hand, "--n", SIZES):
            size = str(duel["params"]["n"])
            own = [label for label in timed(duel) if label.endswith("_by_hand")]
            best = min(own, key=lambda label: timed(duel)[label]["ns_per_frame"])
            pairs = [(label.removesuffix("_by_hand"), label) for label in own]
            for generated, written in [*pairs, (duel["recommended"], best)]:
                ratio = settled_ratio(build, (*files_by_hand, "--n", size), generated, written)
                print(
                    f"{example:13} n={size:7} {generated:9} / {written:17} {ratio:.2f}", flush=True
                )
                worst = max(worst, ratio)
            soa = time_of(duel, "soa") / time_of(duel, duel["recommended"])
            print(f"{example:13} n={size:7} soa takes {soa:.2f} times as long as the recommended")
    print(f"layout-by-hand: generated code takes at most {worst:.2f} times as long")
    return worst <= CLOSE_ENOUGH


def partitions(fields: str) -> Iterator[list[str]]:
    if not fields:
        yield []
        return
    for rest in partitions(fields[1:]):
        yield [fields[0], *rest]
        for index, group in enumerate(rest):
            yield [*rest[:index], fields[0] + group, *rest[index + 1 :]]


def random_systems(seed: int) -> str:
    """Four fields, and three systems that each use two or three of them."""
    draw = random.Random(seed)
    lengths = {field: draw.choice((1, 1, 1, 2, 3, 4, 8)) for field in FIELDS}
    members = " ".join(f"float {field}[{length}];" for field, length in lengths.items())
    text = f"struct item {{ {members} }};\n#define CD_STRUCT struct item\n"
    text += "#include <cacheduel/layout.h>\n"
    for number in range(3):
        target, *sources = draw.sample(FIELDS, draw.randint(2, 3))
        share = draw.choice((0.02, 0.2, 1))
        opening, other = draw.choice(
            (
                (f"CD_EACH(s{number}, u)", "u"),
                (f"CD_EACH(s{number}, u)", "u"),
                (f"CD_SOME(s{number}, u, {share})", "u"),
                (f"CD_PAIRS(s{number}, u, v, {share})", "v"),
            )
        )
        total = " + ".join(f"{other}->{it}[{k}]" for it in sources for k in range(lengths[it]))
        stores = "".join(f" u->{target}[{k}] = sum + {k};" for k in range(lengths[target]))
        text += f"{opening} {{ float sum = ({total}) * 0.03f + 1;{stores} }}\n"
    return text


def search_gaps(build: Path, seed: int) -> Iterator[float]:
    """The fastest groupings race again, since a winner's time is also its luck."""
    text = random_systems(seed)
    for groups in partitions(FIELDS):
        lists = ", ".join(f"({', '.join(group)})" for group in groups)
        text += f"CD_GROUPING(try_{'_'.join(groups)}, {lists});\n"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "small.c")
        file.write_text(text)
        for heat in race(build / "cacheduel", "--add", str(file), "--n", SIZES):
            ranked = sorted(timed(heat), key=partial(time_of, heat))
            tried = [label for label in ranked if label.startswith("try_")][:FINALISTS]
            # The search skips a grouping that races under another name.
            found = [it for it in ranked if it.startswith(GROUPED)][:FINALISTS]
            size = str(heat["params"]["n"])
            selectors = ("--add", str(file), "--n", size)
            (final,) = race(build / "cacheduel", *selectors, "--variant", ",".join(found + tried))
            ours, best = (min(labels, key=partial(time_of, final)) for labels in (found, tried))
            gap = settled_ratio(build, selectors, ours, best)
            print(f"struct {seed} n={size:7} {ours:9} / {best:12} {gap:.2f}", flush=True)
            yield gap


def search(build: Path) -> bool:
    gaps = [gap for seed in range(SEARCHED_STRUCTS) for gap in search_gaps(build, seed)]
    close = sum(gap <= CLOSE_ENOUGH for gap in gaps)
    print(
        f"layout-search: within 10% of the best in {close} of {len(gaps)}; at worst {max(gaps):.2f}"
    )
    return close == len(gaps)
