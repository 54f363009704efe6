"""Sets machines or builds side by side: which verdicts hold on all of them, and which flip."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from . import wording
from .results import Duel, Results
from .series import differing_settings

FLIPS, HOLDS, UNRESOLVED, OTHER_RIVALS = "flips", "holds", "unresolved", "other rivals"


@dataclass(frozen=True)
class Row:
    title: str
    duels: list[Duel | None]
    """One for each file."""

    @property
    def outcome(self) -> str:
        duels = [duel for duel in self.duels if duel]
        opposed = [
            (a, b) for a, b in combinations(duels, 2) if not {*a.contenders()} & {*b.contenders()}
        ]
        if any(_has_met(a, b) and _has_met(b, a) for a, b in opposed):
            return FLIPS
        if opposed:
            return OTHER_RIVALS
        if not all(duel.winning_label() for duel in duels):
            return UNRESOLVED
        return HOLDS if all(self.duels) else f"{HOLDS} where it ran"


def _has_met(duel: Duel, other: Duel) -> bool:
    return {*other.contenders()} <= {entry.label for entry, _ in duel.ranked()}


def _rows(files: list[Results], title: str, duels: list[list[Duel]]) -> list[Row]:
    """Default sizes follow each machine's caches, so sizes that are not shared match by level."""
    shared = set.intersection(*({duel.n for duel in own} for own in duels if own))
    rows: dict[str, list[Duel | None]] = defaultdict(lambda: [None] * len(files))
    for index, results in enumerate(files):
        for duel in sorted(duels[index], key=lambda duel: duel.n):
            place = "" if duel.n in shared else results.place_of(duel)
            rows[place or wording.settings({"n": duel.n})][index] = duel
    return [Row(f"{title}, {size}", row) for size, row in rows.items() if sum(map(bool, row)) > 1]


def side_by_side(files: list[Results]) -> list[Row]:
    """The duels that at least two files have, with those that flip first."""
    scenarios: dict[str, list[tuple[int, Duel]]] = defaultdict(list)
    for index, results in enumerate(files):
        for duel in (duel for duel in results.duels if len(duel.ranked()) > 1):
            scenarios[f"{duel.pattern}, {duel.scenario} {duel.trace}".rstrip()].append(
                (index, duel)
            )
    families: dict[str, list[list[Duel]]] = defaultdict(lambda: [[] for _ in files])
    for name, members in scenarios.items():
        relatives = [duel for _, duel in members]
        for index, duel in members:
            differing = wording.settings(differing_settings(duel, relatives))
            families[f"{name}, {differing}" if differing else name][index].append(duel)
    rows = [row for title, duels in families.items() for row in _rows(files, title, duels)]
    return sorted(rows, key=lambda row: row.outcome != FLIPS)
