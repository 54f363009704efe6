"""Writes the report's folder: the charts, and the page that shows them."""

import os
from pathlib import Path

from .drawing.workers import draw_all
from .outline import outline
from .rendering import SIGNATURE, render
from .report_input import ReportInput


class InputError(Exception):
    """The user's input is at fault, and the message says how."""


def _claim(folder: Path, index: Path) -> None:
    try:
        if index.is_file() and SIGNATURE.encode() not in index.read_bytes():
            raise InputError(f"refusing to overwrite {index}, which is not a cacheduel report")
        (folder / "charts").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from error


def write_report(given: ReportInput, folder: Path) -> Path:
    runs = outline(given.runs)
    index = folder / "index.html"
    _claim(folder, index)
    drawings = draw_all([chart for run in runs for chart in run.all_charts()], folder / "charts")
    page = render(given, runs, drawings)
    draft = folder / f".index.html.{os.getpid()}"
    try:
        draft.write_text(page, encoding="utf-8")
        draft.replace(index)
    finally:
        draft.unlink(missing_ok=True)
    return index
