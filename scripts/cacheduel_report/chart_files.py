"""Saves a figure as a small SVG and a small PNG, and embeds the SVG in a page."""

import io
import re
from pathlib import Path
from urllib.parse import quote

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

PNG_DPI = 110
PNG_COLOURS = 128

# Text has its angle brackets escaped, so this never matches in a user's names.
TAG = re.compile(r"\s*<[^>]*>")
GROUP_ID = re.compile(r'(?<=^<g) id="[^"]*"')
COORDINATES = re.compile(r' (?:d|x|y)="[^"]*"')
SPARE_DIGITS = re.compile(r"(?<=\.\d)\d+")


def _shrink_tag(match: re.Match[str]) -> str:
    tag = GROUP_ID.sub("", " ".join(match[0].split()))
    tag = tag.replace("'DejaVu Sans', sans-serif", "'DejaVu Sans'")
    tag = tag.replace("'DejaVu Sans'", "DejaVu Sans,sans-serif")
    if tag.startswith("<image"):  # its pixels are magnified, and so would an error be
        return tag
    return COORDINATES.sub(lambda found: SPARE_DIGITS.sub("", found[0]), tag)


def save(figure: Figure, stem: Path) -> None:
    figure.set_dpi(PNG_DPI)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    image.quantize(PNG_COLOURS, method=Image.Quantize.MAXCOVERAGE).save(f"{stem}.png")

    figure.set_layout_engine(None)  # it is laid out now, and doing that again takes as long
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    text = svg.getvalue()
    Path(f"{stem}.svg").write_text(TAG.sub(_shrink_tag, text[text.index("<svg") :]), "utf-8")


def data_url(stem: Path) -> str:
    """For an attribute in single quotes. Base64 would be a third larger."""
    svg = Path(f"{stem}.svg").read_text("utf-8")
    return "data:image/svg+xml," + quote(svg, safe=' "=:/;,()+>')
