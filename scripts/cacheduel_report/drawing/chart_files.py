"""Renders a figure as a small PNG and a small SVG."""

import io
import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from .lettering import FONT

PNG_COLOURS = 128
MOST_PNG_DPI, LEAST_PNG_DPI, PNG_WIDTH = 126, 80, 1000
SPARE_DIGITS = re.compile(r"(?<=\.\d)\d+")
NO_TURN = re.compile(r"rotate\(-?0 ")
FONT_FAMILY = re.compile(f"'{FONT}'(, sans-serif)?")


def png_file(figure: Figure) -> bytes:
    figure.set_dpi(min(MOST_PNG_DPI, max(LEAST_PNG_DPI, PNG_WIDTH / figure.get_figwidth())))
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    png = io.BytesIO()
    image.quantize(PNG_COLOURS, method=Image.Quantize.MAXCOVERAGE).save(png, "png")
    return png.getvalue()


def _shrink(element: Element) -> None:
    element.tag = element.tag.rpartition("}")[2]
    element.attrib = {
        name.rpartition("}")[2]: " ".join(value.split()) for name, value in element.items()
    }
    element.tail = None
    if element.tag not in ("text", "style"):
        element.text = None
    if NO_TURN.match(element.get("transform", "")):
        del element.attrib["transform"]
    if style := element.get("style"):
        element.set("style", FONT_FAMILY.sub(f"'{FONT}', sans-serif", style))
    if element.tag != "image":  # its pixels are magnified, and so would an error be
        for name in {"d", "x", "y"} & element.attrib.keys():
            element.set(name, SPARE_DIGITS.sub("", element.attrib[name]))


def render_svg(figure: Figure) -> Element:
    """In points, and without namespaces, as HTML has it."""
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    svg = ElementTree.fromstring(text.getvalue())
    for element in svg.iter():
        _shrink(element)
    return svg


def svg_file(svg: Element) -> bytes:
    """Takes the ids from the groups of `svg`."""
    for group in svg.iter("g"):
        group.attrib.pop("id", None)
    svg.set("xmlns", "http://www.w3.org/2000/svg")
    return ElementTree.tostring(svg, "unicode").encode()
