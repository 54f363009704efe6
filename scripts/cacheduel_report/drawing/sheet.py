"""A chart while it is drawn: panels that each fit a phone, and what explains them.

A chart's files set the panels in a grid under a heading. The page takes each panel alone, so that
it can put as many in a row as the screen holds. Lengths are in points.
"""

import warnings
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Transform, offset_copy

from . import lettering
from .colours import GREY, GRID, INK
from .styles import Style

PANEL_WIDTH = 360.0
SERIES_ID = "series-"
Point = tuple[float, float]
Layout = Literal["plot", "grid", "stack"]


def configure() -> None:
    mpl.rcdefaults()
    mpl.rc("text", parse_math=False, color=INK)  # names are the user's text, dollars and all
    mpl.rc("font", size=lettering.SIZE)
    mpl.rc("axes", grid=True, axisbelow=True, edgecolor=GREY, labelcolor=GREY, facecolor="none")
    mpl.rc("axes", titley=1)  # or each drawing would measure the axes, to place an empty title
    mpl.rc("axes.spines", top=False, right=False, left=False)
    mpl.rc("xtick", color=GREY, labelsize=lettering.SMALL)
    mpl.rc("ytick", color=GREY, labelsize=lettering.SMALL, left=False)
    mpl.rc("grid", color=GRID)
    mpl.rc("lines", linewidth=1.6, markersize=5, markeredgewidth=0)
    mpl.rcParams["font.sans-serif"] = [lettering.FONT]
    mpl.rc("svg", hashsalt="cacheduel", fonttype="none")
    warnings.filterwarnings("ignore", message=".*missing from.*font")


class Margins(NamedTuple):
    left: float = 0
    right: float = 0
    top: float = 0
    bottom: float = 0


@dataclass(frozen=True)
class LegendItem:
    """Something that the reader can hide: as a rule, a variant."""

    name: str
    phrase: str
    style: Style


@dataclass(frozen=True)
class Reading:
    """What the page says when the pointer or the keyboard comes to a point."""

    series: int | None
    at: Point
    text: str


@dataclass
class Panel:
    """`series` is an index into the sheet's legend, or None for what is always shown."""

    figure: Figure
    axes: Axes
    title: str
    height: float
    margins: Margins
    in_rows: bool = False
    """Whether a reading holds for the whole width of the panel."""
    series: int | None = None
    readings: list[Reading] = field(default_factory=list)

    def add(self, artist: Artist, series: int | None = None) -> None:
        if series is not None:
            artist.set_gid(f"{SERIES_ID}{series}")
        self.axes.add_artist(artist)
        artist.set_clip_on(False)

    def line(self, points: list[Point], series: int | None = None, **look: Any) -> None:  # noqa: ANN401
        self.add(Line2D([x for x, _ in points], [y for _, y in points], **look), series)

    def box(self, corner: Point, opposite: Point, series: int | None = None, **look: Any) -> None:  # noqa: ANN401
        width, height = opposite[0] - corner[0], opposite[1] - corner[1]
        self.add(Rectangle(corner, width, height, **{"linewidth": 0, **look}), series)

    def text(
        self,
        at: Point,
        words: str,
        series: int | None = None,
        shift: Point = (0, 0),
        within: Transform | None = None,
        **look: Any,  # noqa: ANN401
    ) -> None:
        origin = within or self.axes.transData
        shifted = offset_copy(origin, self.figure, *shift, units="points")
        self.add(Text(*at, words, transform=shifted, **{"va": "center_baseline", **look}), series)

    def reading(self, at: Point, text: str, series: int | None = None) -> None:
        self.readings.append(Reading(series, at, text))


@dataclass
class Sheet:
    layout: Layout
    legend: list[LegendItem] = field(default_factory=list)
    legend_in_files: bool = True
    """Not needed where every row is named."""
    has_lines: bool = False
    """Whether the legend is to show dashes as well as markers."""
    key: dict[str, str] = field(default_factory=dict)
    """Colours that are not variants, by what they mean."""
    notes: list[str] = field(default_factory=list)
    """Each is added by the code that draws what it describes."""
    panels: list[Panel] = field(default_factory=list)
    figure: Figure = field(default_factory=Figure)

    def add_panel(self, title: str, height: float, margins: Margins) -> Panel:
        panel = Panel(self.figure, self.figure.add_axes((0, 0, 1, 1)), title, height, margins)
        self.panels.append(panel)
        return panel

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def series_of(self, name: str) -> int:
        return next(index for index, item in enumerate(self.legend) if item.name == name)
