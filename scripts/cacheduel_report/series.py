"""Duels within which one parameter varies, and grids of them by size."""

from collections import defaultdict
from dataclasses import dataclass

from .conclusions import Sweep
from .formatting import Setting
from .results import Duel, Results


def timed_labels(duels: list[Duel]) -> list[str]:
    """Of the entries that were timed at least once, in the order of entry."""
    timed = {entry.label for duel in duels for entry in duel.entries if entry.timing}
    entered = dict.fromkeys(entry.label for duel in duels for entry in duel.entries)
    return [label for label in entered if label in timed]


def varying_keys(duels: list[Duel]) -> set[str]:
    keys = {key for duel in duels for key in duel.settings}
    return {key for key in keys if len({duel.settings.get(key) for duel in duels}) > 1}


def telling_settings(duel: Duel, varying: set[str]) -> dict[str, Setting]:
    """Those that tell it from its relatives, and always the size."""
    return {"n": duel.n} | {
        key: value for key, value in duel.settings.items() if key in varying and key != "n"
    }


@dataclass(frozen=True)
class Series:
    duels: list[Duel]
    sweep: Sweep | None = None
    """None for a duel that stands alone."""

    @property
    def varied(self) -> str | None:
        return self.sweep.parameter if self.sweep else None

    @property
    def fixed(self) -> dict[str, Setting]:
        return {key: value for key, value in self.duels[0].settings.items() if key != self.varied}

    @property
    def verdicts(self) -> list[str]:
        return self.sweep.sentences if self.sweep else [self.duels[0].verdict]

    @property
    def labels(self) -> list[str]:
        return timed_labels(self.duels)


def find_series(results: Results, duels: list[Duel]) -> list[Series]:
    """Takes the duels of one scenario. Each in which something was timed is in some series."""
    members = set(duels)
    found = [
        Series([results.duels[index] for index in sweep.duels], sweep)
        for sweep in sorted(results.sweeps, key=lambda sweep: sweep.parameter != "n")
        if results.duels[sweep.duels[0]] in members
    ]
    covered = {duel for series in found for duel in series.duels}
    return found + [Series([duel]) for duel in duels if duel.ranked() and duel not in covered]


def find_grids(all_series: list[Series]) -> list[list[Series]]:
    """Sweeps of one parameter that differ only in size, smallest first."""
    grids: dict[object, list[Series]] = defaultdict(list)
    for series in sorted(all_series, key=lambda series: series.duels[0].n):
        if series.varied not in (None, "n"):
            others = frozenset(pair for pair in series.fixed.items() if pair[0] != "n")
            grids[series.varied, series.duels[0].seed, others].append(series)
    return [grid for grid in grids.values() if grid[0].duels[0].n != grid[-1].duels[0].n]
