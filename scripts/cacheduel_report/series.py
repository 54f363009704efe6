"""Groups duels into series, within which one parameter varies."""

from collections import defaultdict
from dataclasses import dataclass

from .results import Duel, Setting


@dataclass(frozen=True)
class Series:
    varied: str | None
    """None for a duel that stands alone."""
    duels: list[Duel]

    @property
    def fixed(self) -> dict[str, Setting]:
        return {key: value for key, value in self.duels[0].settings.items() if key != self.varied}

    @property
    def labels(self) -> list[str]:
        """Of the entries that were timed at least once, in the order of entry."""
        timed = {entry.label for duel in self.duels for entry in duel.entries if entry.timing}
        entered = dict.fromkeys(entry.label for duel in self.duels for entry in duel.entries)
        return [label for label in entered if label in timed]


def _along(duels: list[Duel], key: str) -> list[Series]:
    groups: dict[object, list[Duel]] = defaultdict(list)
    for duel in duels:
        if key in duel.settings:
            others = frozenset(pair for pair in duel.settings.items() if pair[0] != key)
            groups[duel.seed, others].append(duel)

    def position(duel: Duel) -> float:
        value, order = duel.settings[key], duel.choices.get(key, [])
        return [*order, value].index(value) if isinstance(value, str) else value

    return [
        Series(key, sorted(group, key=position))
        for group in groups.values()
        if len({duel.settings[key] for duel in group}) > 1
    ]


def find_series(duels: list[Duel]) -> list[Series]:
    """Takes the duels of one scenario. Each in which something was timed is in some series."""
    timed = [duel for duel in duels if duel.ranked()]
    keys = dict.fromkeys(["n", *(key for duel in timed for key in duel.settings)])
    found = [series for key in keys for series in _along(timed, key)]
    covered = {id(duel) for series in found for duel in series.duels}
    return found + [Series(None, [duel]) for duel in timed if id(duel) not in covered]
