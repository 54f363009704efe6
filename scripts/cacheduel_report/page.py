"""Writes the report's folder: the page, and its charts as files. The user's own files stay."""

import os
import re
from pathlib import Path

from .drawing.chart import digest_of, file_names
from .drawing.workers import draw_all
from .outline import outline
from .rendering import SIGNATURE, render
from .report_input import ReportInput

CHART = re.compile(r'<figure class="chart[^"]*" id="([^"/]+)"(?: data-digests="([^"]*)")?')


class InputError(Exception):
    """The user's input is at fault, and the message says how."""


def _earlier_charts(index: Path, charts: Path) -> set[Path]:
    """The files of the charts on the page that is there now, unless they were changed since."""
    page = index.read_text(encoding="utf-8", errors="replace") if index.is_file() else SIGNATURE
    if SIGNATURE not in page:
        raise InputError(f"refusing to overwrite {index}, which is not a cacheduel report")
    return {
        path
        for name, digests in CHART.findall(page)
        for path in map(charts.joinpath, file_names(name))
        if path.is_file() and (not digests or digest_of(path.read_bytes()) in digests)
    }


def _claim(index: Path, charts: Path, names: list[str]) -> set[Path]:
    """Returns the earlier report's charts."""
    try:
        earlier = _earlier_charts(index, charts)
        for path in (charts / file for name in names for file in file_names(name)):
            if os.path.lexists(path) and path not in earlier:
                raise InputError(
                    f"refusing to overwrite {path}, which is not a chart as the report there "
                    "wrote it; move that file, or name another folder with -o"
                )
        charts.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {index.parent}: {error.strerror}") from error
    return earlier


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".draft.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_report(given: ReportInput, folder: Path) -> Path:
    runs = outline(given.runs)
    charts = [chart for run in runs for chart in run.all_charts()]
    index, charts_folder = folder / "index.html", folder / "charts"
    earlier = _claim(index, charts_folder, [chart.name for chart in charts])
    drawings = draw_all(charts)
    page = render(given, runs, drawings)
    # In this order, the page names every chart in the folder, wherever this is interrupted.
    for path in earlier:
        path.unlink(missing_ok=True)
    _replace(index, page.encode())
    for drawing in drawings.values():
        for name, content in drawing.files.items():
            _replace(charts_folder / name, content)
    return index
