"""All patterns on one scale: how much faster than its plain way each one's other ways are."""

from itertools import accumulate

from ..summary import Summary, SummaryRow
from .colours import GREY, GRID, ROLE_COLOURS
from .lettering import BOLD_WIDENING, SMALL, cut_short, width_of
from .scales import log_ticks
from .sheet import PANEL_WIDTH, LegendItem, Margins, Panel, Sheet
from .styles import Style

ROW_HEIGHT = 23.0
VERDICT_HEIGHT = 13.0
MOST_FACTOR_WIDTH = 110.0
SCALE_HEIGHT = 15.0


def _legend(summaries: list[Summary]) -> list[LegendItem]:
    roles = {row.role: row.role_words for summary in summaries for row in summary.rivals}
    return [
        LegendItem(roles[role], "", Style(colour, "o", "solid"))
        for role, colour in ROLE_COLOURS.items()
        if role in roles
    ]


def _factor_width(row: SummaryRow) -> float:
    return BOLD_WIDENING * width_of(row.factor_text)


def _height_of(row: SummaryRow) -> float:
    """A verdict that is more than a factor takes a line of its own."""
    return ROW_HEIGHT + (VERDICT_HEIGHT if _factor_width(row) > MOST_FACTOR_WIDTH else 0)


def _draw_row(sheet: Sheet, panel: Panel, row: SummaryRow, first: SummaryRow, top: float) -> None:
    colour, factor = ROLE_COLOURS[row.role], row.factor or 1
    series = [item.style.colour for item in sheet.legend].index(colour)
    edge, room = panel.axes.get_yaxis_transform(), PANEL_WIDTH - panel.margins.left
    words_y, bar_y = top + 8, top + _height_of(row) - 4.5
    panel.text((0, words_y), cut_short(row.caption, room), series, within=edge)
    if _factor_width(row) > MOST_FACTOR_WIDTH:
        verdict = cut_short(row.factor_text, room)
        panel.text((0, words_y + VERDICT_HEIGHT), verdict, series, within=edge, color=GREY)
    else:
        panel.text((0, words_y), row.factor_text, series, (-9, 0), edge, ha="right", weight="bold")
    panel.line([(1, bar_y), (factor, bar_y)], series, color=colour, lw=4, solid_capstyle="butt")
    # The dot shows the role even where there is no gain.
    panel.line([(factor, bar_y)], series, color=colour, marker="o", ms=7)
    said = [
        f"{row.role_words}: {row.phrase} ({row.label})",
        ": ".join(filter(None, (row.factor_text, row.cause))),
        f"{row.time}, against {first.time} for {first.label}",
    ]
    panel.reading((factor, bar_y), "\n".join(said), series)


def draw_overview(summaries: list[Summary]) -> Sheet:
    """Has a panel for each summary. All of them have rivals."""
    sheet = Sheet("stack", _legend(summaries))
    sheet.note("Bars start at 1×, on a logarithmic scale that all patterns share.")
    rows = [row for summary in summaries for row in summary.rivals]
    factors = [1, *(row.factor for row in rows if row.factor)]
    low, high = min(factors), max(1.25, *factors)
    left = 10 + max((it for it in map(_factor_width, rows) if it <= MOST_FACTOR_WIDTH), default=10)
    for summary in summaries:
        *tops, bottom = accumulate(map(_height_of, summary.rivals), initial=0.0)
        above = SCALE_HEIGHT if summary is summaries[0] else 0
        title = f"{summary.pattern}, {summary.setting}: over {summary.rows[0].caption}"
        panel = sheet.add_panel(title, above + bottom, Margins(left, 20, above))
        panel.in_rows = True
        panel.axes.set_axis_off()
        panel.axes.set(xscale="log", xlim=(low, high), ylim=(bottom, 0))
        for tick in log_ticks(low, high, 5):
            panel.line([(tick, 0), (tick, bottom)], color=GRID, linewidth=0.8, zorder=0)
            if above:
                panel.text((tick, -8), f"{tick:,g}×", ha="center", size=SMALL, color=GREY)
        for row, top in zip(summary.rivals, tops, strict=True):
            _draw_row(sheet, panel, row, summary.rows[0], top)
    return sheet
