"""Charts of a quantity for each item: lines along a series, or bars for a single duel."""

import math
from collections.abc import Callable

from .. import formatting
from ..results import Duel, Entry
from ..series import Series
from .rows import add_bar_panel
from .scales import (
    PLOT_HEIGHT,
    PLOT_MARGINS,
    linear_y,
    log_x,
    log_y,
    mark_x,
    parameter_x,
    shade_x,
)
from .sheet import Panel, Sheet
from .subject import Subject

Quantity = Callable[[Duel, Entry], float | None]

HEIGHT_PER_LINE = 23


def _value(duel: Duel, label: str, quantity: Quantity) -> float | None:
    entry = duel.entry(label)
    return quantity(duel, entry) if entry else None


def _size_x(sheet: Sheet, panel: Panel, subject: Subject) -> list[float]:
    duel, sizes = subject.duel, [duel.n for duel in subject.series.duels]
    item_bytes = duel.nominal_item_bytes
    fills = {it.name: it.bytes / item_bytes for it in subject.results.caches} if item_bytes else {}
    # Reach to the next level, so that even the largest size is seen to lie in one.
    next_level = min((size for size in fills.values() if size > sizes[-1]), default=0)
    low, high = sizes[0] / 1.6, max(sizes[-1] * 1.6, next_level * 1.3)
    log_x(panel.axes, low, high)
    panel.axes.set_xlabel(duel.items)
    for name, size in fills.items():
        if low < size < high:
            mark_x(panel, size, name)
            sheet.note(f"Upright dotted lines: where {item_bytes:g} bytes each fill a cache.")
    return sizes


def _shade_crossovers(sheet: Sheet, panel: Panel, series: Series, places: list[float]) -> None:
    values = (duel.settings.get(series.varied or "") for duel in series.duels)
    place_of = dict(zip(values, places, strict=True))
    for low, high in series.sweep.brackets if series.sweep else []:
        if low in place_of and high in place_of:
            shade_x(panel, place_of[low], place_of[high])
            sheet.note("Shaded: the winner changes.")


def _add_line_panel(sheet: Sheet, subject: Subject, unit: str, quantity: Quantity) -> None:
    height = max(PLOT_HEIGHT, HEIGHT_PER_LINE * len(sheet.legend))
    panel = sheet.add_panel(unit, height, PLOT_MARGINS)
    varied, duels = subject.series.varied or "n", subject.series.duels
    settings = [duel.settings.get(varied, "") for duel in duels]
    if varied == "n":
        places = _size_x(sheet, panel, subject)
    else:
        places = parameter_x(panel.axes, varied, settings)
    _shade_crossovers(sheet, panel, subject.series, places)

    drawn = []
    for series, item in enumerate(sheet.legend):
        values = [_value(duel, item.name, quantity) for duel in duels]
        points = [(x, math.nan if y is None else y) for x, y in zip(places, values, strict=True)]
        look = item.style
        panel.line(points, series, color=look.colour, marker=look.marker, linestyle=look.dashes)
        for point, setting in zip(points, settings, strict=True):
            if math.isnan(point[1]):
                sheet.note("A missing point was skipped, failed or not measured.")
                continue
            where = formatting.settings({varied: setting})
            panel.reading(
                point, f"{item.name}, at {where}\n{unit}: {formatting.brief(point[1])}", series
            )
            drawn.append(point[1])
    (log_y if min(drawn) > 0 else linear_y)(panel.axes, drawn)


def _note_working_set(sheet: Sheet, subject: Subject) -> None:
    duel, place = subject.duel, subject.results.place_of(subject.duel)
    sizes = {it.n * (it.nominal_item_bytes or 0) for it in subject.series.duels}
    if place and len(sizes) == 1:
        rate = f"{duel.nominal_item_bytes:g} bytes per {duel.item}"
        sheet.note(f"At {rate}, the data takes {formatting.size(sizes.pop())}, {place}.")


def _as_the_lines_end(series: Series) -> list[str]:
    """Slowest first, so that the legend reads down the right edge of the chart."""
    times = {entry.label: timing.ns_per_item for entry, timing in series.duels[-1].ranked()}
    return sorted(series.labels, key=lambda label: -times.get(label, math.inf))


def _draw(subject: Subject, quantities: dict[str, Quantity]) -> Sheet:
    if subject.series.varied:
        legend = subject.legend(_as_the_lines_end(subject.series))
        sheet = Sheet("plot" if len(quantities) == 1 else "grid", legend, has_lines=True)
        for unit, quantity in quantities.items():
            _add_line_panel(sheet, subject, unit, quantity)
    else:
        labels = [entry.label for entry, _ in subject.duel.ranked()]
        sheet = Sheet("grid", subject.legend(labels), legend_in_files=False)
        for unit, quantity in quantities.items():
            add_bar_panel(sheet, unit, {it: _value(subject.duel, it, quantity) for it in labels})
    _note_working_set(sheet, subject)
    return sheet


def draw_time(subject: Subject) -> Sheet:
    def time(_: Duel, entry: Entry) -> float | None:
        return entry.timing.ns_per_item if entry.timing else None

    sheet = _draw(subject, {f"ns per {subject.duel.item}": time})
    sheet.notes.insert(0, "Less is better.")
    return sheet


def counters_to_chart(series: Series) -> list[str]:
    """A counter that is 0 throughout, or a stray page fault, is left to the tables."""
    entries = [entry for duel in series.duels for entry, _ in duel.ranked()]
    counts = [pair for entry in entries for pair in entry.counters.items()]
    telling = (name for name, count in counts if count > (2 if name == "page_faults" else 0))
    return list(dict.fromkeys(telling))


def draw_counters(subject: Subject) -> Sheet:
    def per_item(name: str) -> Quantity:
        return lambda duel, entry: (
            entry.counters[name] / duel.items_per_frame if name in entry.counters else None
        )

    names = counters_to_chart(subject.series)
    return _draw(subject, {f"{name} per {subject.duel.item}": per_item(name) for name in names})
