"""Decides which charts a run, a pattern and a scenario get, and what they are called."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from . import formatting
from .drawing.cause_chart import draw_cause, has_causes
from .drawing.chart import Chart
from .drawing.memory_chart import draw_memory
from .drawing.overview_chart import draw_overview
from .drawing.probe_chart import draw_probe
from .drawing.quantity_chart import counters_to_chart, draw_counters, draw_time
from .drawing.sheet import Sheet
from .drawing.speedup_chart import draw_speedup, has_speedups
from .drawing.styles import Style
from .drawing.subject import Subject
from .drawing.threshold_chart import draw_threshold
from .drawing.tradeoff_chart import costs, draw_tradeoff
from .drawing.winner_map import draw_winner_map
from .names import Namer
from .results import Duel, Results
from .series import Series, find_grids, telling_settings, varying_keys
from .summary import Summary

MOST_EXPLAINED = 6
# A longer run is charted in brief, so that its report can be read and sent. Its tables are whole.
MOST_DUELS_IN_FULL = 40

TOPICS = {
    "time": "time",
    "speedup": "speed-up",
    "counters": "counters",
    "winners": "winners",
    "tradeoff": "time against memory",
    "cause": "time and its simulated causes",
    "memory": "what a frame fetches",
}
UNFIT_BUILD = "From a debug or sanitizer build: these figures say nothing about speed."


def _cautions(duels: list[Duel], key: str) -> list[str]:
    def places(found: list[Duel]) -> str:
        return "; ".join(formatting.settings({key: it.settings.get(key, it.n)}) for it in found)

    cautions = []
    if spoiled := places([it for it in duels if it.spoiled]):
        cautions.append(f"Other work on the machine spoiled the times at {spoiled}: ignore those.")
    if repeated := places([it for it in duels if it.repeats_input]):
        cautions.append(f"At {repeated}, fresh input changes the order: ignore those times.")
    return cautions


@dataclass(frozen=True)
class Gallery:
    results: Results
    styles: dict[str, Style]
    namer: Namer
    has_company: bool
    """Whether the report has other machines, whose charts would have the same titles."""

    @property
    def _in_full(self) -> bool:
        return sum(not duel.narrows for duel in self.results.duels) <= MOST_DUELS_IN_FULL

    def _chart(
        self, name: str, title: str, settings: str, cautions: list[str], draw: Callable[[], Sheet]
    ) -> Chart:
        results = self.results
        machine = ", ".join(filter(None, (results.cpu, results.facts.get("compiler"))))
        return Chart(
            name=name,
            title=self.namer.title(f"{title}, on {results.machine}" if self.has_company else title),
            origin=f"{settings}; {machine}" if settings else machine,
            cautions=cautions if results.fit_for_timing else [UNFIT_BUILD, *cautions],
            draw=draw,
        )

    def _of_variants(
        self, series: Series, varying: set[str], topic: str, draw: Callable[[Subject], Sheet]
    ) -> Chart:
        duel, is_map = series.duels[0], topic == "winners"
        axes = ["n"] * is_map + ([series.varied] if series.varied else [])
        telling = {k: v for k, v in telling_settings(duel, varying).items() if k not in axes}
        title = f"{duel.pattern}, {duel.scenario} {duel.trace}".rstrip() + f": {TOPICS[topic]}"
        if axes:
            title += f" by {' and '.join('size' if axis == 'n' else axis for axis in axes)}"
        if telling:
            title += f", at {formatting.settings(telling)}"
        return self._chart(
            self.namer.name(duel.pattern, duel.scenario, topic, series.varied or ""),
            title,
            formatting.settings({k: v for k, v in duel.settings.items() if k not in axes}),
            # A map marks such duels itself.
            [] if is_map else _cautions(series.duels, series.varied or "n"),
            partial(draw, Subject(self.results, series, self.styles)),
        )

    def _of_one_size(self, duels: list[Duel]) -> list[Duel]:
        """The size that is swept, or else the largest within the caches."""
        by_size: dict[float, list[Duel]] = defaultdict(list)
        for duel in duels:
            by_size[duel.n].append(duel)

        def merit(group: list[Duel]) -> tuple[int, bool, float]:
            return len(group), self.results.cache_holding(group[0]) is not None, group[0].n

        return max(by_size.values(), key=merit, default=[])

    def of_series(self, series: Series, varying: set[str], leads: bool) -> list[Chart]:
        """`leads` is true of a pattern's first series."""
        chart = partial(self._of_variants, series, varying)
        charts = [chart("time", draw_time)] if series.labels else []
        if self._in_full or leads:
            if any(map(has_speedups, series.duels)):
                charts.append(chart("speedup", draw_speedup))
            if counters_to_chart(series):
                charts.append(chart("counters", draw_counters))
        return charts

    def of_causes(self, duel: Duel, varying: set[str]) -> list[Chart]:
        chart = partial(self._of_variants, Series([duel]), varying)
        charts = [chart("cause", draw_cause)] if duel.analyzed() and has_causes(duel) else []
        if any(found.fetched_bytes for _, found in duel.analyzed()):
            charts.append(chart("memory", draw_memory))
        return charts

    def of_scenario(
        self, duels: list[Duel], all_series: list[Series], shown: Duel | None
    ) -> list[Chart]:
        """`shown` is the summary's duel, whose causes are charted with the summary."""
        varying = varying_keys(duels)
        charts = [
            self._of_variants(grid[0], varying, "winners", partial(draw_winner_map, grid=grid))
            for grid in find_grids(all_series)
        ]
        if not self._in_full and shown not in duels:
            return charts
        costed = [duel for duel in duels if len(costs(duel)) > 1]
        for duel in [it for it in costed if it is shown] or self._of_one_size(costed)[:1]:
            charts.append(self._of_variants(Series([duel]), varying, "tradeoff", draw_tradeoff))
        explained = self._of_one_size([duel for duel in duels if duel.analyzed()])
        # Beside the summary's pictures, those of another size add something only as a sweep.
        is_told = len(explained) == 1 and shown in duels and bool(shown and shown.analyzed())
        if self._in_full and not is_told:
            for duel in explained[:MOST_EXPLAINED]:
                charts += [] if duel is shown else self.of_causes(duel, varying)
        return charts

    def of_threshold(self, summary: Summary) -> Chart | None:
        threshold = summary.threshold
        if not threshold or len(threshold.points) < 2:
            return None
        duel = self.results.duels[threshold.duels[0]]
        fixed = {key: it for key, it in duel.settings.items() if key != threshold.parameter}
        along = "size" if threshold.parameter == "n" else threshold.parameter
        return self._chart(
            self.namer.name(summary.pattern, duel.scenario, "threshold", threshold.parameter),
            f"{summary.pattern}: what the cure gains, by {along}",
            formatting.settings(fixed),
            [],
            partial(draw_threshold, threshold, self.styles[threshold.cure]),
        )

    def of_all_patterns(self) -> Chart | None:
        summaries = [summary for summary in self.results.summaries if summary.rivals]
        if not summaries:
            return None
        has_plain_ways = all(summary.rows[0].role == "plain" for summary in summaries)
        title = f"Speed-up over the {'plain way' if has_plain_ways else 'baseline'}"
        draw = partial(draw_overview, summaries)
        return self._chart(self.namer.name("overview"), title, "", [], draw)

    def of_machine(self) -> Chart | None:
        if not self.results.probe:
            return None
        title = "Latency and bandwidth by the size of the data"
        draw = partial(draw_probe, self.results)
        return self._chart(self.namer.name("ladder"), title, "", [], draw)
