"""Gives each variant one colour and marker for the whole report."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import Literal

from .results import Duel

# Okabe and Ito's palette without its yellow, which colour-blind eyes tell apart. No palette of more
# does that, so further variants get the same colours with other markers and dashed lines.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#000000", "#d55e00")
MARKERS = "osD^vPX<>p*hd"
Dashes = Literal["solid", "dashed", "dotted"]
DASHES: tuple[Dashes, ...] = ("solid", "dashed", "dotted")


@dataclass(frozen=True)
class Style:
    colour: str
    marker: str
    dashes: Dashes


def _style(index: int) -> Style:
    lap, colour = divmod(index, len(COLOURS))
    return Style(COLOURS[colour], MARKERS[index % len(MARKERS)], DASHES[lap % len(DASHES)])


def assign_styles(duels: list[Duel]) -> dict[str, Style]:
    """Variants share a style only if no pattern has both."""
    patterns: dict[str, set[str]] = defaultdict(set)
    for duel in duels:
        for entry in duel.entries:
            patterns[entry.label].add(duel.pattern)
    taken: dict[str, set[int]] = defaultdict(set)
    styles = {}
    for label in sorted(patterns, key=lambda label: -len(patterns[label])):
        index = next(i for i in count() if all(i not in taken[name] for name in patterns[label]))
        styles[label] = _style(index)
        for name in patterns[label]:
            taken[name].add(index)
    return styles
