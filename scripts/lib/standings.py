"""How far each tuned variant is ahead of its strongest rival, or behind it, as a Markdown table."""

import math
import statistics
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from program import Json, call, choose, duels_in, race

FLAT_MAPS = "absl_flat_hash_map,boost_flat_map,boost_packed,unordered_dense,khash"
MAPS = f"std_unordered_map,{FLAT_MAPS}"
POOLS = "mimalloc,boost_pool,colony"
SCENES = "dirty_list,flat_dirty,cglm"
ARMIES = "objects,sparse_set,archetype_filtered,archetype_parallel"


@dataclass(frozen=True)
class Match:
    pattern: str
    scenario: str
    sizes: str
    tuned: str
    rivals: str
    """The fastest of them counts."""
    aim: float | None = None
    settings: tuple[str, ...] = ()


MATCHES = (
    # Box2D and Chipmunk2D are several times slower than nanoflann at these sizes.
    Match("collision", "uniform", "140k", "grid_simd", "nanoflann", 35),
    Match("collision", "uniform", "1M", "grid_simd", "nanoflann", 25),
    Match("collision", "uniform", "100k,1M", "grid_simd", "grid_list", 5),
    Match("collision", "clustered", "100k", "grid_simd", "grid_list", 9),
    Match("manager", "mixed", "1k,64k", "packed_simd", MAPS, 1),
    Match("manager", "mixed", "1M", "packed_simd", MAPS, 2),
    Match("manager", "find", "21k,500k", "flat_simd", FLAT_MAPS, 1, ("miss=1",)),
    *(
        Match("manager", scenario, "1k,64k,1M", "packed_simd", FLAT_MAPS)
        for scenario in ("find", "insert")
    ),
    *(
        Match("manager", scenario, "1k,64k,1M", "flat_simd", FLAT_MAPS, 1)
        for scenario in ("find_single", "find_dependent", "erase", "churn")
    ),
    Match("manager", "handles", "64k,1M", "slot_map", "entt", 2),
    Match("entities", "update", "64k,1M", "soa_simd", "entt", 2.5),
    Match("entities", "random_access", "64k,1M", "inline_aligned", "inline", 1),
    Match("particles", "scattered", "100k", "soa_simd", "sorted_active", 2, ("churn=0",)),
    Match("particles", "scattered", "100k", "masked_simd", "bitset", 1.5, ("churn=0.2",)),
    Match("pool", "burst", "64k,1M", "index_stack", POOLS, 3),
    Match("pool", "frame", "260k", "bitmap", "dense", 1.3),
    Match("pool", "frame", "260k", "bitmap", POOLS),
    Match("scenegraph", "forest", "64k", "flat_ranges", "dirty_flag", 7, ("moving=0.01",)),
    Match("scenegraph", "forest", "64k", "flat_ranges", SCENES, 1, ("moving=1",)),
    Match("scenegraph", "forest", "64k", "flat_ranges", SCENES, 2, ("reparent=0.001",)),
    Match("scenegraph", "forest", "64k", "flat_ranges", SCENES, 1, ("reparent=0.01",)),
    Match("squads", "battle", "130k,1.3M", "squad_owned", "entt", 4),
    Match("squads", "battle", "130k,1.3M", "squad_owned", ARMIES, 2.5),
    Match("squads", "battle", "1.3M", "squad_owned", "entt", 6, ("threads=2",)),
    Match("squads", "battle", "100k", "archetype_parallel", "entt", 2, ("threads=1",)),
    Match("squads", "battle", "100k", "archetype_parallel", "entt", 3.2, ("threads=2",)),
    Match("squads", "formation", "100k", "squad_owned", "entt,sparse_set,objects"),
    Match("history", "tick", "64k", "ring_soa", "ring", 2),
)

# Each is raced with one thread and with two.
THREADED = (
    Match("collision", "parallel", "1M", "grid_simd", "", 1.6),
    Match("squads", "battle", "1.3M", "squad_owned", "", 1.5),
)
THREADED_RUNS = 5

# Well past the last cache of most machines.
STREAMING = ("entities", "--n", "3M", "--variant", "soa_simd")


def selectors_of(match: Match) -> list[str]:
    selectors = [match.pattern, "--scenario", match.scenario, "--n", match.sizes]
    selectors += ["--variant", f"{match.tuned},{match.rivals}"]
    return selectors + [word for setting in match.settings for word in ("--set", setting)]


def outcome(aim: float, low: float, high: float) -> str:
    if low >= aim:
        return "met"
    return "missed" if high < aim else "within noise"


def describe(match: Match, duel: Json) -> list[str]:
    tuned, *rivals = duel["entries"]
    name = ", ".join([f"`{match.pattern}` `{match.scenario}`", *match.settings])
    cells = [name, f"{duel['params']['n']:,}", f"`{match.tuned}`"]
    timed = [rival for rival in rivals if rival["status"] == "ok"]
    if tuned["status"] != "ok" or not timed:
        return [*cells, "", (rivals[0] if tuned["status"] == "ok" else tuned)["reason"], "", "", ""]
    rival = max(timed, key=lambda entry: entry["speedup"]["estimate"])
    lead, low, high = (1 / rival["speedup"][key] for key in ("estimate", "high", "low"))
    aim = f"{match.aim:g}×, {outcome(match.aim, low, high)}" if match.aim else ""
    memory = f"{tuned['bytes'] / rival['bytes']:.2f}×" if rival["bytes"] else "unknown"
    ratio = f"{lead:.2f}× [{low:.2f}, {high:.2f}]{', behind' if high < 1 else ''}"
    return [*cells, f"{tuned['ns_per_item']:.3g}", f"`{rival['variant']}`", ratio, aim, memory]


def threading(program: Path, match: Match) -> str:
    """The two duels cannot share their rounds, so they take turns."""
    selectors = [match.pattern, "--scenario", match.scenario, "--n", match.sizes]
    gains = []
    for _ in range(THREADED_RUNS):
        duels = race(program, *selectors, "--variant", match.tuned, "--set", "threads=1,2")
        one, two = (duel["entries"][0]["ns_per_frame"] or math.nan for duel in duels)
        gains.append(one / two)
    return (
        f"`{match.tuned}` at {match.sizes} is {statistics.median(gains):.2f}× as fast with two "
        f"threads as with one: {min(gains):.2f}× to {max(gains):.2f}× in {len(gains)} runs. "
        f"The aim is {match.aim}×."
    )


def streaming(program: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.json")
        call(program, "run", *STREAMING, "-o", results)
        call(program, "probe", "--into", results)
        call(program, "analyze", "--into", results)
        (entry,) = duels_in(results)[0]["entries"]
    limit = entry["limit"]
    if not limit:
        return f"`{' '.join(STREAMING)}` has no limit: {entry['unmeasured']['limit']}."
    return (
        f"`{' '.join(STREAMING)}` moves {limit['gb_per_s']:.1f} GB/s from {limit['level']}, by "
        f"simulated bytes, which is {limit['share']:.0%} of the probed bandwidth."
    )


def lines(program: Path, patterns: tuple[str, ...]) -> Iterator[str]:
    libraries = set()
    yield "| Duel | n | Tuned variant | ns per item | Fastest rival | Lead [95%] | Aim | Memory |"
    yield "|---|--:|---|--:|---|---|---|--:|"
    for match in MATCHES:
        for duel in race(program, *selectors_of(match)) if match.pattern in patterns else []:
            libraries |= {entry["library"] for entry in duel["entries"] if entry["library"]}
            yield f"| {' | '.join(describe(match, duel))} |"
    for match in THREADED:
        if match.pattern in patterns:
            yield f"\n{threading(program, match)}"
    if STREAMING[0] in patterns:
        yield f"\n{streaming(program)}"
    yield f"\nPeers: {', '.join(sorted(libraries, key=str.lower)) or 'none'}."


def main(build: str, *patterns: str) -> int:
    chosen = choose("pattern", patterns, (match.pattern for match in MATCHES))
    for line in lines(Path(build, "cacheduel"), chosen):
        print(line, flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
