"""The report's sections: runs, their patterns, and the scenarios of those."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass

from . import formatting
from .conclusions import Budget
from .drawing.chart import Chart
from .drawing.styles import assign_styles
from .gallery import Gallery
from .names import Namer
from .results import Duel, Entry, Results
from .series import Series, find_grids, find_series, telling_settings, varying_keys
from .summary import Summary

# The ids that the templates have of their own.
FIXED_ANCHORS = (
    "top",
    "contents",
    "glossary",
    "machines",
    "flips",
    "holds",
    "undecided",
    "differences",
    "tip",
)


@dataclass(frozen=True)
class Scenario:
    anchor: str
    duels: list[Duel]
    varying: set[str]
    series: list[tuple[Series, list[Chart]]]
    budgets: list[Budget]
    charts: list[Chart]

    @property
    def name(self) -> str:
        return f"{self.duels[0].scenario} {self.duels[0].trace}".rstrip()

    def values_of(self, parameter: str) -> str:
        values = dict.fromkeys(duel.settings.get(parameter, "") for duel in self.duels)
        numbers = sorted(value for value in values if not isinstance(value, str))
        write = formatting.tick if parameter == "n" else formatting.setting
        words = [value for value in values if value and isinstance(value, str)]
        return ", ".join([*map(write, numbers), *words])


@dataclass(frozen=True)
class Pattern:
    anchor: str
    duels: list[Duel]
    summary: Summary | None
    scenarios: list[Scenario]
    threshold_chart: Chart | None
    cause_charts: list[Chart]
    budgets: list[Budget]
    """Both are those of the summary's duel."""

    @property
    def name(self) -> str:
        return self.duels[0].pattern

    @property
    def question(self) -> str:
        return (self.summary and self.summary.question) or self.duels[0].pattern_summary

    @property
    def narrowing_duels(self) -> list[Duel]:
        return [duel for duel in self.duels if duel.narrows]

    @property
    def variants(self) -> list[Entry]:
        return list({it.label: it for duel in self.duels for it in duel.entries}.values())


@dataclass(frozen=True)
class Run:
    results: Results
    anchor: str
    patterns: list[Pattern]
    overview: Chart | None
    ladder: Chart | None
    duel_anchors: dict[Duel, str]

    @property
    def compared_patterns(self) -> list[Pattern]:
        """Those of the overview, in the order of its panels."""
        by_name = {pattern.name: pattern for pattern in self.patterns}
        return [by_name[it.pattern] for it in self.results.summaries if it.rivals]

    @property
    def failures(self) -> list[tuple[Duel, Entry]]:
        duels = self.results.duels
        return [(duel, it) for duel in duels for it in duel.entries if it.status == "failed"]

    def all_charts(self) -> list[Chart]:
        charts = [self.overview, self.ladder]
        for pattern in self.patterns:
            charts += [pattern.threshold_chart, *pattern.cause_charts]
            for scenario in pattern.scenarios:
                charts += scenario.charts + [chart for _, own in scenario.series for chart in own]
        return [chart for chart in charts if chart]


def _without_repeats(all_series: list[Series]) -> list[Series]:
    """A grid's columns are size sweeps of the same duels as its rows. One is enough."""
    in_rows = {duel for grid in find_grids(all_series) for row in grid for duel in row.duels}
    return all_series[:1] + [
        series for series in all_series[1:] if series.varied != "n" or set(series.duels) - in_rows
    ]


def _budgets_with(results: Results, duels: Container[Duel | None]) -> list[Budget]:
    return [it for it in results.budgets if any(results.duels[i] in duels for i in it.duels)]


def _scenario(gallery: Gallery, duels: list[Duel], leads: bool, shown: Duel | None) -> Scenario:
    results = gallery.results
    found = _without_repeats(find_series(results, duels))
    varying = varying_keys(duels)
    shown_budgets = _budgets_with(results, [shown])
    return Scenario(
        gallery.namer.name(duels[0].pattern, duels[0].scenario, duels[0].trace),
        duels,
        varying,
        [(it, gallery.of_series(it, varying, leads and it is found[0])) for it in found],
        [it for it in _budgets_with(results, [*duels]) if it not in shown_budgets],
        gallery.of_scenario(duels, found, shown),
    )


def _pattern(gallery: Gallery, duels: list[Duel]) -> Pattern:
    results, name = gallery.results, duels[0].pattern
    by_scenario: dict[tuple[str, str], list[Duel]] = defaultdict(list)
    for duel in duels:
        if not duel.narrows and not duel.commands:
            by_scenario[duel.scenario, duel.trace].append(duel)
    summary = next((it for it in results.summaries if it.pattern == name), None)
    shown = results.duels[summary.duel] if summary else None
    anchor = gallery.namer.name(name)
    cause_charts = [
        chart
        for own in by_scenario.values()
        if shown and shown in own
        for chart in gallery.of_causes(shown, varying_keys(own))
    ]
    return Pattern(
        anchor,
        duels,
        summary,
        [_scenario(gallery, own, i == 0, shown) for i, own in enumerate(by_scenario.values())],
        gallery.of_threshold(summary) if summary else None,
        cause_charts,
        _budgets_with(results, [shown]),
    )


def _duel_anchor(namer: Namer, duel: Duel, varying: set[str]) -> str:
    settings = telling_settings(duel, varying).items()
    parts = (f"{key}_{formatting.setting(value)}" for key, value in settings)
    return namer.name(duel.pattern, duel.scenario, *parts)


def _run(gallery: Gallery) -> Run:
    by_pattern: dict[str, list[Duel]] = defaultdict(list)
    by_scenario: dict[tuple[str, str], list[Duel]] = defaultdict(list)
    for duel in gallery.results.duels:
        by_pattern[duel.pattern].append(duel)
        by_scenario[duel.pattern, duel.scenario].append(duel)
    varying = {key: varying_keys(duels) for key, duels in by_scenario.items()}
    return Run(
        results=gallery.results,
        anchor=gallery.namer.name("machine"),
        overview=gallery.of_all_patterns(),
        ladder=gallery.of_machine(),
        patterns=[_pattern(gallery, duels) for duels in by_pattern.values()],
        duel_anchors={
            duel: _duel_anchor(gallery.namer, duel, varying[duel.pattern, duel.scenario])
            for duel in gallery.results.duels
        },
    )


def outline(files: list[Results]) -> list[Run]:
    styles = assign_styles([duel for results in files for duel in results.duels])
    namer = Namer(FIXED_ANCHORS)
    return [_run(Gallery(results, styles, namer, len(files) > 1)) for results in files]
