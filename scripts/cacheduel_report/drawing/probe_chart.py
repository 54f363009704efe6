"""What the probe measured: latency and bandwidth by the size of the data."""

from .. import formatting
from ..results import Results
from .colours import BLUE, INK, ORANGE
from .scales import PLOT_HEIGHT, PLOT_MARGINS, bytes_x, linear_y, log_y, mark_x
from .sheet import LegendItem, Panel, Sheet
from .styles import Style

NOTE = "Measured on one core. Each load of the latency walk waits for the last, at a random place."
LEGEND = (
    LegendItem("latency", "", Style(INK, "D", "solid")),
    LegendItem("read", "", Style(BLUE, "o", "solid")),
    LegendItem("read-write", "", Style(ORANGE, "s", "solid")),
)


def _add_panel(sheet: Sheet, results: Results, unit: str, lines: dict[str, list[float]]) -> Panel:
    panel = sheet.add_panel(unit, PLOT_HEIGHT - 20, PLOT_MARGINS)
    sizes = [point.bytes for point in results.probe]
    low, high = min(sizes) / 1.3, max(sizes) * 1.3
    bytes_x(panel.axes, low, high)
    panel.axes.set_xlabel("size of the data")
    for cache in results.caches:
        if low < cache.bytes < high:
            mark_x(panel, cache.bytes, cache.name)
    for name, values in lines.items():
        series, points = sheet.series_of(name), list(zip(sizes, values, strict=True))
        style = sheet.legend[series].style
        panel.line(points, series, color=style.colour, marker=style.marker, ms=3.5)
        for size, value in points:
            said = f"{name}, at {formatting.size(size)}\n{unit}: {formatting.figure(value)}"
            panel.reading((size, value), said, series)
    return panel


def draw_probe(results: Results) -> Sheet:
    sheet = Sheet("grid", list(LEGEND), has_lines=True, notes=[NOTE])
    times = [point.latency_ns for point in results.probe]
    log_y(_add_panel(sheet, results, "latency, ns per load", {"latency": times}).axes, times)
    reads = [point.read_gb_per_s for point in results.probe]
    writes = [point.read_write_gb_per_s for point in results.probe]
    panel = _add_panel(sheet, results, "bandwidth, GB/s", {"read": reads, "read-write": writes})
    linear_y(panel.axes, reads + writes)
    return sheet
