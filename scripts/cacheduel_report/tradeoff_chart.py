"""Time against memory, for one duel."""

from matplotlib.figure import Figure

from .canvas import GREY, Subject, add_variant_legend, label_log_axis, legend_height, start_figure
from .results import Duel

NOTE = "Down and left is better. The line joins those that no other beats in both."


def costs(duel: Duel) -> dict[str, tuple[float, float]]:
    """Bytes and nanoseconds for each item, fastest first, where both are known."""
    return {
        entry.label: (entry.bytes / duel.n, timing.ns_per_item)
        for entry, timing in duel.ranked()
        if entry.bytes and entry.bytes > 0
    }


def draw_tradeoff(subject: Subject) -> Figure:
    duel = subject.series.duels[0]
    points = costs(duel)
    unknown = ", ".join(entry.label for entry, _ in duel.ranked() if entry.label not in points)
    note = f"{NOTE} Memory was not measured for {unknown}." if unknown else NOTE
    figure = start_figure(subject, "time against memory", max(3.2, legend_height([*points])), note)
    axes = figure.add_subplot()
    front: list[tuple[float, float]] = []
    for label, (size, time) in points.items():
        style = subject.styles[label]
        axes.plot([size], [time], color=style.colour, marker=style.marker, markersize=8)
        if not front or size < 0.99 * front[-1][0]:  # a header's worth of bytes is no saving
            front.append((size, time))
    axes.plot(*zip(*front, strict=True), color=GREY, linewidth=0.8, zorder=1)

    sizes, times = zip(*points.values(), strict=True)
    axes.set(
        xscale="log", xlim=(min(sizes) / 1.3, max(sizes) * 1.3), xlabel=f"bytes per {duel.item}"
    )
    axes.set(yscale="log", ylim=(min(times) / 1.3, max(times) * 1.3), ylabel=f"ns per {duel.item}")
    label_log_axis(axes.xaxis, *axes.get_xlim(), 9)
    label_log_axis(axes.yaxis, *axes.get_ylim(), 9)
    add_variant_legend(axes, subject, list(points), lines=False)
    return figure
