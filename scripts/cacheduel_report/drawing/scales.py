"""Axes with plain numbers on them, and the marks that several charts put there."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from .. import formatting
from ..formatting import Setting
from .colours import GREY, SHADE
from .lettering import SMALL, width_of
from .sheet import PANEL_WIDTH, Margins, Panel

PLOT_HEIGHT = 240.0
PLOT_MARGINS = Margins(left=46, right=16, top=16, bottom=38)
PLOT_WIDTH = PANEL_WIDTH - PLOT_MARGINS.left - PLOT_MARGINS.right
LADDERS = ((1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))


def log_ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers, as densely as `most` allows."""
    for steps in LADDERS:
        ticks = [t for e in range(-9, 13) for s in steps if low <= (t := s * 10.0**e) <= high]
        if len(ticks) <= most:
            break
    return ticks[:: 1 + (len(ticks) - 1) // most or 1]


def _label_log_axis(axis: Axis, low: float, high: float, most: int, suffix: str) -> None:
    axis.set_major_locator(FixedLocator(log_ticks(low, high, most)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: formatting.tick(value) + suffix))


def log_x(axes: Axes, low: float, high: float) -> None:
    axes.set(xscale="log", xlim=(low, high))
    _label_log_axis(axes.xaxis, low, high, 6, "")


def log_y(axes: Axes, values: Sequence[float], suffix: str = "") -> None:
    low, high = min(values) / 1.25, max(values) * 1.25
    axes.set(yscale="log", ylim=(low, high))
    _label_log_axis(axes.yaxis, low, high, 8, suffix)


def _short_tick(value: float) -> str:
    """The margin has no room for a long fraction."""
    return f"{value:.1e}".replace("e-0", "e-") if 0 < value < 0.001 else formatting.tick(value)


def linear_y(axes: Axes, values: Sequence[float]) -> None:
    axes.set_ylim(0, 1.08 * max(values) or 1)
    axes.locator_params(axis="y", nbins=5)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: _short_tick(value)))


def bytes_x(axes: Axes, low: float, high: float) -> None:
    ticks = [4**e for e in range(20) if low <= 4**e <= high]
    axes.set(xscale="log", xlim=(low, high))
    axes.xaxis.set_major_locator(FixedLocator(ticks[:: 1 + (len(ticks) - 1) // 5 or 1]))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: formatting.size(value)))


def _spread(values: list[float]) -> list[float]:
    """Positions on a linear axis: logarithms if the values span decades, with 0 a decade down."""
    least = min((value for value in values if value > 0), default=1)
    if max(values) < 20 * least:
        return values
    return [math.log10(max(value, least / 10)) for value in values]


def parameter_x(axes: Axes, name: str, values: Sequence[Setting]) -> list[float]:
    """Labels as many of the ordered values as there is room for, and returns all their places."""
    numbers = [value for value in values if not isinstance(value, str)]
    is_numeric = len(numbers) == len(values)
    places = _spread(numbers) if is_numeric else [float(values.index(it)) for it in values]
    span = max(places) - min(places) or 1
    axes.set_xlim(min(places) - 0.07 * span, max(places) + 0.07 * span)
    texts = [formatting.tick(it) for it in numbers] if name == "n" and is_numeric else None
    labelled = list(zip(places, texts or map(formatting.setting, values), strict=True))
    ticks: dict[float, str] = {}
    for place, text in [labelled[0], labelled[-1], *labelled]:
        if all(
            abs(place - other) / (1.14 * span) * PLOT_WIDTH > width_of(text + said, SMALL) / 2 + 8
            for other, said in ticks.items()
        ):
            ticks[place] = text
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.set_xlabel(name)
    return places


def mark_x(panel: Panel, x: float, name: str) -> None:
    """A dotted line, named above the axes."""
    upright = panel.axes.get_xaxis_transform()
    panel.line([(x, 0), (x, 1)], transform=upright, color=GREY, linestyle=":", linewidth=1)
    panel.text((x, 1), name, shift=(0, 7), within=upright, ha="center", size=SMALL, color=GREY)


def shade_x(panel: Panel, low: float, high: float) -> None:
    upright = panel.axes.get_xaxis_transform()
    panel.box((low, 0), (high, 1), transform=upright, facecolor=SHADE, zorder=0)
