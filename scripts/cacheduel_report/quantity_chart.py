"""Charts of a quantity for each item: lines along a series, or bars for a single duel."""

import math
from collections.abc import Callable

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import wording
from .canvas import Subject, add_variant_legend, label_log_axis, mark_x, start_figure
from .results import Duel, Entry

Quantity = Callable[[Duel, Entry], float | None]


def _values(subject: Subject, label: str, quantity: Quantity) -> list[float]:
    """NaN, which leaves a gap, where it was not measured."""
    values = []
    for duel in subject.series.duels:
        entry = next((entry for entry in duel.entries if entry.label == label), None)
        value = quantity(duel, entry) if entry else None
        values.append(math.nan if value is None else value)
    return values


def _mark_caches(axes: Axes, subject: Subject, low: float, high: float) -> None:
    item_bytes = subject.series.duels[0].nominal_item_bytes
    for cache in subject.results.caches:
        if item_bytes and low < cache.bytes / item_bytes < high:
            mark_x(axes, cache.bytes / item_bytes, f"{cache.name}\n{wording.size(cache.bytes)}")


def _set_up_x(axes: Axes, subject: Subject) -> list[float]:
    varied, duels = subject.series.varied or "n", subject.series.duels
    if varied != "n":
        positions = [float(i) for i in range(len(duels))]
        names = [wording.setting(duel.settings[varied]) for duel in duels]
        step = 1 + len(duels) // 12
        axes.set_xticks(positions[::step], names[::step])
        axes.set_xlabel(varied)
        return positions
    low, high = duels[0].n / 1.6, duels[-1].n * 1.6
    item_bytes = duels[0].nominal_item_bytes or math.inf
    # Reach to the next level, so that even the largest size is seen to lie in one.
    beyond = [
        c.bytes / item_bytes for c in subject.results.caches if c.bytes / item_bytes > high / 1.6
    ]
    high = max(high, min(beyond) * 1.3) if beyond else high
    axes.set_xscale("log")
    axes.set_xlim(low, high)
    label_log_axis(axes.xaxis, low, high, 8)
    axes.set_xlabel(duels[0].items)
    _mark_caches(axes, subject, low, high)
    return [duel.n for duel in duels]


def _draw_lines(axes: Axes, subject: Subject, quantity: Quantity, unit: str) -> None:
    positions = _set_up_x(axes, subject)
    drawn: list[float] = []
    for label in subject.series.labels:
        style, values = subject.styles[label], _values(subject, label, quantity)
        axes.plot(positions, values, color=style.colour, marker=style.marker, linewidth=1.6)
        drawn += [value for value in values if not math.isnan(value)]
    if min(drawn) > 0:
        low, high = min(drawn) / 1.25, max(drawn) * 1.25
        axes.set_yscale("log")
        axes.set_ylim(low, high)
        label_log_axis(axes.yaxis, low, high, 10)
    axes.set_ylabel(unit)


def _draw_bars(axes: Axes, subject: Subject, quantity: Quantity, unit: str) -> None:
    duel = subject.series.duels[0]
    entries = [entry for entry, _ in duel.ranked()]
    values = [quantity(duel, entry) for entry in entries]
    bars = axes.barh(
        range(len(entries)),
        [value or 0 for value in values],
        color=[subject.styles[entry.label].colour for entry in entries],
        height=0.65,
    )
    texts = ["not measured" if value is None else wording.figure(value) for value in values]
    axes.bar_label(bars, texts, padding=3)
    axes.set_yticks(range(len(entries)), [entry.label for entry in entries])
    axes.invert_yaxis()
    axes.margins(x=0.18)
    axes.grid(axis="y", visible=False)
    axes.set_xlabel(unit)


def _note(subject: Subject) -> str:
    duel, caches = subject.series.duels[0], subject.results.caches
    if not duel.nominal_item_bytes or not caches:
        return ""
    rate = f"{duel.nominal_item_bytes:g} bytes per {duel.item}"
    if subject.series.varied == "n":
        return f"Dotted lines: where {rate} fill each cache. A missing point was skipped or failed."
    working_set = duel.n * duel.nominal_item_bytes
    holder = next((cache for cache in caches if working_set <= cache.bytes), None)
    place = f"within {holder.name}" if holder else f"past {caches[-1].name}"
    return f"At {rate}, the working set is {wording.size(working_set)}, {place}."


def _draw(subject: Subject, topic: str, quantities: dict[str, Quantity]) -> Figure:
    series = subject.series
    columns = min(2, len(quantities))
    rows = math.ceil(len(quantities) / columns)
    if series.varied:
        height = max(4.2 if columns == 1 else 2.9 * rows, 0.25 * len(series.labels) + 0.5)
    else:
        height = rows * (0.7 + 0.3 * len(series.labels))
    figure = start_figure(subject, topic, height, _note(subject))
    for index, (unit, quantity) in enumerate(quantities.items()):
        axes = figure.add_subplot(rows, columns, index + 1)
        (_draw_lines if series.varied else _draw_bars)(axes, subject, quantity, unit)
    if series.varied:
        add_variant_legend(figure.axes[columns - 1], subject, series.labels)
    return figure


def draw_time(subject: Subject) -> Figure:
    def time(_: Duel, entry: Entry) -> float | None:
        return entry.timing.ns_per_item if entry.timing else None

    item = subject.series.duels[0].item
    return _draw(subject, f"time per {item}", {f"ns per {item} (lower is better)": time})


def counters_to_chart(subject: Subject) -> list[str]:
    """A counter that is 0 throughout, or a stray page fault, is left to the tables."""
    entries = [entry for duel in subject.series.duels for entry, _ in duel.ranked()]
    counts = [pair for entry in entries for pair in entry.counters.items()]
    telling = (name for name, count in counts if count > (2 if name == "page_faults" else 0))
    return list(dict.fromkeys(telling))


def draw_counters(subject: Subject) -> Figure:
    def per_item(name: str) -> Quantity:
        return lambda duel, entry: (
            entry.counters[name] / duel.items_per_frame if name in entry.counters else None
        )

    item = subject.series.duels[0].item
    quantities = {f"{name} per {item}": per_item(name) for name in counters_to_chart(subject)}
    return _draw(subject, f"counters per {item}", quantities)
