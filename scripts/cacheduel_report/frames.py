"""The chart of a profile's frames, whose bars the C program has chosen and worded."""

import json
from dataclasses import dataclass

from . import fields
from .fields import Json

# A panel is drawn in a square of this size, and stretched to fit.
SIDE = 1000
BAR_WIDTH = 0.8
LEAST_HEIGHT = 0.012
MARK_RISE = 60


@dataclass(frozen=True)
class FramePanel:
    title: str
    top: str
    """The figure of the tallest bar."""
    bars: str
    heavy_bars: str
    heavy_marks: str
    """These three are SVG paths."""
    readings: str


@dataclass(frozen=True)
class FrameChart:
    first: int
    last: int
    frames_in_a_bar: int
    panels: list[FramePanel]


def _panel(raw: Json, slots: int) -> FramePanel:
    width = BAR_WIDTH * SIDE / slots
    bars, heavy_bars, marks, readings = [], [], [], []
    for bar in raw["bars"]:
        x = round((bar["slot"] + 0.5) * SIDE / slots, 1)
        y = round((1 - max(bar["height"], LEAST_HEIGHT)) * SIDE)
        outline = f"M{x - width / 2:.1f} {SIDE}V{y}h{width:.1f}V{SIDE}z"
        if bar["is_heavy"]:
            heavy_bars.append(outline)
            marks.append(f"M{x} {y - MARK_RISE}h0")
        else:
            bars.append(outline)
        readings.append((x, y, 0, bar["reading"]))
    return FramePanel(
        fields.text(raw, "title"),
        raw["top"],
        "".join(bars),
        "".join(heavy_bars),
        "".join(marks),
        json.dumps(readings, separators=(",", ":")),
    )


def read_frame_chart(raw: Json | None) -> FrameChart | None:
    if not raw or not raw["panels"]:
        return None
    panels = [_panel(it, raw["slots"]) for it in raw["panels"]]
    return FrameChart(raw["first"], raw["last"], raw["frames_in_a_bar"], panels)
