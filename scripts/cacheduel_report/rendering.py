"""Fills in the page's templates."""

from pathlib import Path

import jinja2
from markupsafe import Markup

from . import formatting
from .counts import counted_misses, work_counts
from .drawing.chart import Drawing
from .drawing.colours import IN_THE_DARK, ROLE_COLOURS, themed
from .drawing.inline_svg import SharedParts, marker_outline
from .glossary import Glossary
from .outline import Run
from .report_input import ReportInput
from .results import Duel
from .series import telling_settings, timed_labels, varying_keys

SIGNATURE = '<meta name="generator" content="cacheduel">'
SWATCH_SIZE = 9


def _counter_names(duel: Duel) -> list[str]:
    return list(dict.fromkeys(name for entry in duel.entries for name in entry.counters))


def _work_names(duel: Duel) -> list[str]:
    return list(dict.fromkeys(name for entry in duel.entries for name in entry.work))


def _single_quoted(text: str) -> Markup:
    """For an attribute in single quotes, in which the many double ones of JSON can stay."""
    return Markup(str(Markup.escape(text)).replace("&#34;", '"'))


def render(given: ReportInput, runs: list[Run], drawings: dict[str, Drawing]) -> str:
    shared = SharedParts()
    for drawing in drawings.values():
        shared.include(drawing.shared)
    markers = {item.style.marker for drawing in drawings.values() for item in drawing.legend}
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["single_quoted"] = _single_quoted
    environment.globals.update(
        format=formatting,
        glossary=Glossary(given.winning_rule, [it for run in given.runs for it in run.duels]),
        drawings=drawings,
        anchor_of={duel: name for run in runs for duel, name in run.duel_anchors.items()},
        swatch_of={marker: marker_outline(marker, SWATCH_SIZE) for marker in markers},
        themed=themed,
        role_colours=ROLE_COLOURS,
        counter_names=_counter_names,
        work_names=_work_names,
        telling_settings=telling_settings,
        varying_keys=varying_keys,
        timed_labels=timed_labels,
        counted_misses=counted_misses,
        work_counts=work_counts,
    )
    return environment.get_template("index.html.jinja").render(
        runs=runs,
        given=given,
        signature=SIGNATURE,
        shared=shared,
        in_the_dark=IN_THE_DARK,
    )
