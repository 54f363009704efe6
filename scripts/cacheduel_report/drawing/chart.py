"""A chart before and after it is drawn."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass

from .arrangement import POINTS_PER_INCH, arrange
from .chart_files import png_file, render_svg, svg_file
from .inline_svg import Inliner, SharedParts
from .sheet import PANEL_WIDTH, Layout, LegendItem, Panel, Point, Sheet


@dataclass(frozen=True)
class Chart:
    name: str
    """Of its files, without a suffix, and of its link."""
    title: str
    origin: str
    """The settings and the machine, for a file that is seen without the page."""
    cautions: list[str]
    draw: Callable[[], Sheet]


@dataclass(frozen=True)
class DrawnPanel:
    title: str
    view_box: str
    markup: str
    readings: str
    """JSON: for each, its x and y in the view box, its series and its text."""
    in_rows: bool
    series: int | None


@dataclass(frozen=True)
class Drawing:
    layout: Layout
    panels: list[DrawnPanel]
    legend: list[LegendItem]
    has_lines: bool
    key: dict[str, str]
    notes: list[str]
    shared: SharedParts
    files: dict[str, bytes]

    @property
    def digests(self) -> str:
        """The page keeps these, so that the next report knows which files are this one's."""
        return " ".join(map(digest_of, self.files.values()))


def file_names(chart_name: str) -> tuple[str, str]:
    return f"{chart_name}.png", f"{chart_name}.svg"


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _readings(panel: Panel) -> str:
    figure = panel.figure
    to_inches = panel.axes.transData + figure.dpi_scale_trans.inverted()
    found = []
    for reading in panel.readings:
        x, y = to_inches.transform(reading.at)
        at = [round(POINTS_PER_INCH * float(it), 1) for it in (x, figure.get_figheight() - y)]
        found.append([*at, reading.series, reading.text])
    return json.dumps(found, ensure_ascii=False, separators=(",", ":"))


def _view_box(panel: Panel, corner: Point) -> str:
    return f"{corner[0]:g} {corner[1]:g} {PANEL_WIDTH:g} {panel.height:g}"


def draw_chart(chart: Chart) -> Drawing:
    sheet = chart.draw()
    corners = arrange(sheet, chart.title, [chart.origin, " ".join(sheet.notes), *chart.cautions])
    for index, panel in enumerate(sheet.panels):
        panel.axes.set_gid(f"panel-{index}")
    png = png_file(sheet.figure)
    svg = render_svg(sheet.figure)
    inliner = Inliner(svg)
    panels = [
        DrawnPanel(
            title=panel.title,
            view_box=_view_box(panel, corner),
            markup=inliner.markup(f"panel-{index}"),
            readings=_readings(panel),
            in_rows=panel.in_rows,
            series=panel.series,
        )
        for index, (panel, corner) in enumerate(zip(sheet.panels, corners, strict=True))
    ]
    return Drawing(
        layout=sheet.layout,
        panels=panels,
        legend=sheet.legend,
        has_lines=sheet.has_lines,
        key=sheet.key,
        notes=sheet.notes,
        shared=inliner.shared,
        files=dict(zip(file_names(chart.name), (png, svg_file(svg)), strict=True)),
    )
