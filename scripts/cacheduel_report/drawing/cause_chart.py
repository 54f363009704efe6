"""Time beside its causes: instructions, mispredictions, and the misses at each level."""

from .. import formatting
from ..analysis import Level
from ..counts import counted_misses, work_counts
from ..results import Duel
from .colours import BLUE, CYAN, INK, ORANGE, PALE, RED
from .rows import add_bar, add_bar_panel, add_row_panel, add_value
from .scales import PLOT_HEIGHT, PLOT_MARGINS, bytes_x, linear_y, mark_x
from .sheet import Sheet
from .subject import Subject

KINDS = {
    "streamed": PALE,
    "scattered, but prefetched by the code": CYAN,
    "scattered": ORANGE,
    "scattered and chained": RED,
}


def has_causes(duel: Duel) -> bool:
    """Whether the chart would show more than times."""
    return bool(work_counts(duel)) or any(
        found.levels[0].misses or any(misses for _, misses in found.curve)
        for _, found in duel.analyzed()
    )


def _misses_by_kind(level: Level) -> list[float]:
    awaited = level.scattered - level.prefetched
    chained = min(level.chained or 0, awaited)
    return [level.misses - level.scattered, level.prefetched, awaited - chained, chained]


def _add_level_panel(sheet: Sheet, duel: Duel, levels: list[Level], least_scale: float) -> None:
    name, entries = levels[0].name, [entry for entry, _ in duel.analyzed()]
    unit = f"simulated {name} misses per {duel.item}"
    panel = add_row_panel(sheet, unit, [entry.label for entry in entries])
    scale = least_scale
    for row, (entry, level) in enumerate(zip(entries, levels, strict=True)):
        said = [entry.label, f"{unit}: {formatting.brief(level.misses)}"]
        length = reach = level.misses
        # A page walk is never prefetched.
        parts = [0, 0, length, 0] if name == "TLB" else _misses_by_kind(level)
        for (kind, colour), part in zip(KINDS.items(), parts, strict=True):
            if part > 0.005 * level.misses:
                add_bar(panel, row, length, row, colour)
                sheet.key[kind] = colour
                said.append(f"{formatting.percent(part, level.misses)} {kind}")
            length -= part
        if (count := counted_misses(duel, entry).get(name)) is not None:
            panel.line([(count, row)], row, color=INK, marker="D")
            sheet.note("A diamond is what the processor counted.")
            said.append(f"counted by the processor: {formatting.brief(count)}")
            reach = max(reach, count)
        add_value(panel, row, reach, formatting.brief(level.misses), row)
        panel.reading((reach, row), "\n".join(said), row)
        scale = max(scale, reach)
    panel.axes.set_xlim(0, scale or 1)


def _add_level_panels(sheet: Sheet, duel: Duel) -> None:
    columns = list(zip(*([*found.levels, found.tlb] for _, found in duel.analyzed()), strict=False))
    scale = max(level.misses for level in columns[0])  # one for all, so that levels compare
    counted = {name for entry, _ in duel.analyzed() for name in counted_misses(duel, entry)}
    unmissed = []
    for levels in columns:
        if levels[0].name in counted or any(level.misses for level in levels):
            _add_level_panel(sheet, duel, list(levels), scale)
        else:
            unmissed.append(levels[0].name)
    sheet.key = {kind: colour for kind, colour in KINDS.items() if kind in sheet.key}
    if unmissed:
        sheet.note(f"No variant has simulated misses in {' or '.join(unmissed)}.")


def _add_curve_panel(sheet: Sheet, subject: Subject) -> None:
    curves = [found.curve for _, found in subject.duel.analyzed()]
    points = [point for curve in curves for point in curve]
    if not any(misses for _, misses in points):
        return
    sizes, misses = zip(*points, strict=True)
    unit = f"simulated misses per {subject.duel.item}"
    panel = sheet.add_panel(f"{unit}, by size of cache", PLOT_HEIGHT - 40, PLOT_MARGINS)
    low, high = min(sizes), 1.5 * max(4096, *sizes, *(it.bytes for it in subject.results.caches))
    for series, (item, curve) in enumerate(zip(sheet.legend, curves, strict=True)):
        panel.line(
            [*curve, *((high, last) for _, last in curve[-1:])],
            series,
            color=item.style.colour,
            marker=item.style.marker,
            linestyle=item.style.dashes,
            markevery=(0.03 * series, 0.3) if curve else None,  # staggered: curves often coincide
        )
        for size, count in curve:
            where = f"{item.name}, with {formatting.size(size)}"
            panel.reading((size, count), f"{where}\n{formatting.brief(count)} misses", series)
    bytes_x(panel.axes, low, high)
    linear_y(panel.axes, misses)
    for cache in subject.results.caches:
        if cache.bytes >= low:
            mark_x(panel, cache.bytes, cache.name)
    panel.axes.set_xlabel("size of an ideal cache")
    sheet.has_lines = True
    sheet.note("A curve drops where the data fits.")


def draw_cause(subject: Subject) -> Sheet:
    duel = subject.duel
    entries = [entry for entry, _ in duel.analyzed()]
    sheet = Sheet("grid", subject.legend([entry.label for entry in entries]))
    # All bars are of one colour, since other colours stand for the kinds of miss.
    if any(entry.timing for entry in entries):
        times = {it.label: it.timing.ns_per_item if it.timing else None for it in entries}
        add_bar_panel(sheet, f"measured ns per {duel.item}", times, BLUE)
    for counts in work_counts(duel):
        values = {entry.label: counts.per_item.get(entry.label) for entry in entries}
        add_bar_panel(sheet, f"{counts.origin} {counts.name} per {duel.item}", values, BLUE)
    _add_level_panels(sheet, duel)
    _add_curve_panel(sheet, subject)
    if partial := [entry.label for entry, found in duel.analyzed() if found.unseen]:
        sheet.note(f"Some accesses of {', '.join(partial)} are not simulated.")
    return sheet
