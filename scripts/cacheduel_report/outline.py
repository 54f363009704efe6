"""Decides what the report holds: its sections, and the charts in each."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from matplotlib.figure import Figure

from . import wording
from .canvas import Style, Subject, assign_styles
from .cause_chart import draw_cause
from .ladder_chart import draw_ladder
from .memory_chart import draw_memory
from .quantity_chart import counters_to_chart, draw_counters, draw_time
from .results import Duel, Results, Setting
from .series import Series, find_series
from .speedup_chart import draw_speedup

MOST_EXPLAINED = 6


@dataclass(frozen=True)
class Chart:
    name: str
    """Of its files, without a suffix."""
    description: str
    draw: Callable[[], Figure]


@dataclass(frozen=True)
class Scenario:
    duels: list[Duel]
    charts: list[Chart]

    def telling_settings(self, duel: Duel) -> dict[str, Setting]:
        """The size, and whatever else differs among these duels."""
        return {
            key: value
            for key, value in duel.settings.items()
            if key == "n" or any(other.settings.get(key) != value for other in self.duels)
        }


@dataclass(frozen=True)
class Pattern:
    anchor: str
    scenarios: list[Scenario]

    @property
    def duels(self) -> list[Duel]:
        return [duel for scenario in self.scenarios for duel in scenario.duels]


@dataclass(frozen=True)
class Run:
    results: Results
    patterns: list[Pattern]
    charts: list[Chart]


class Namer:
    """Makes names that are unique and safe in a path or a URL, whatever the results hold."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def name(self, *parts: str) -> str:
        stem = "-".join(re.sub(r"[^a-z0-9_]+", "_", part.lower())[:40] for part in parts if part)
        name, copy = stem, 1
        while name in self._taken:
            copy += 1
            name = f"{stem}-{copy}"
        self._taken.add(name)
        return name


def _duels_to_explain(results: Results, duels: list[Duel]) -> list[Duel]:
    """Those of one size: the one that is swept, or else the largest within the caches."""
    by_size: dict[float, list[Duel]] = defaultdict(list)
    for duel in duels:
        if duel.analyzed():
            by_size[duel.n].append(duel)
    last_cache = results.caches[-1].bytes if results.caches else 0

    def merit(group: list[Duel]) -> tuple[int, bool, float]:
        duel = group[0]
        return len(group), duel.n * (duel.nominal_item_bytes or 0) <= last_cache, duel.n

    return max(by_size.values(), key=merit, default=[])[:MOST_EXPLAINED]


def _charts(
    results: Results, duels: list[Duel], styles: dict[str, Style], namer: Namer
) -> list[Chart]:
    charts = []
    for series in find_series(duels):
        subject, duel = Subject(results, series, styles), series.duels[0]
        drawings = {"time": draw_time, "speedup": draw_speedup}
        if counters_to_chart(subject):
            drawings["counters"] = draw_counters
        along = f" by {series.varied}" if series.varied else ""
        for topic, draw in drawings.items():
            name = namer.name(duel.pattern, duel.scenario, topic, series.varied or "")
            fixed = wording.settings(series.fixed)
            description = f"{duel.pattern}, {duel.scenario}: {topic}{along}, at {fixed}"
            charts.append(Chart(name, description, partial(draw, subject)))
    for duel in _duels_to_explain(results, duels):
        subject = Subject(results, Series(None, [duel]), styles)
        for topic, draw in {"cause": draw_cause, "memory": draw_memory}.items():
            name = namer.name(duel.pattern, duel.scenario, topic)
            where = wording.settings(duel.settings)
            description = f"{duel.pattern}, {duel.scenario}: simulated {topic}, at {where}"
            charts.append(Chart(name, description, partial(draw, subject)))
    return charts


def outline(files: list[Results]) -> list[Run]:
    labels: dict[str, list[str]] = defaultdict(list)
    for duel in (duel for results in files for duel in results.duels):
        labels[duel.pattern] += [entry.label for entry in duel.entries]

    namer = Namer()
    runs = []
    for results in files:
        grouped: dict[str, dict[tuple[str, str], list[Duel]]] = defaultdict(dict)
        for duel in results.duels:
            grouped[duel.pattern].setdefault((duel.scenario, duel.trace), []).append(duel)
        patterns = []
        for name, groups in grouped.items():
            styles = assign_styles(labels[name])
            scenarios = [Scenario(g, _charts(results, g, styles, namer)) for g in groups.values()]
            patterns.append(Pattern(namer.name(name), scenarios))
        description = "Measured latency and bandwidth by working-set size"
        ladder = Chart(namer.name("ladder"), description, partial(draw_ladder, results))
        runs.append(Run(results, patterns, [ladder] if results.ladder else []))
    return runs
