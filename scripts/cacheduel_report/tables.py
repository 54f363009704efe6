"""Tables that the C program has worded, and the anchors by which their rows are linked."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from . import fields
from .fields import Json


class Subject(NamedTuple):
    """A function, a line or a type of the user's program."""

    kind: str
    name: str = ""
    file: str = ""
    line: int = 0

    @property
    def text(self) -> str:
        return self.name or f"{self.file}:{self.line}"


class Anchors(dict[Subject, str]):
    """Where the links to each subject of a profile lead: to whatever claimed it first."""

    def claim(self, subject: Subject | None) -> str:
        """Empty if there is no subject, or it is taken."""
        if subject is None or subject in self:
            return ""
        return self.setdefault(subject, f"{subject.kind}{len(self)}")


@dataclass(frozen=True)
class Row:
    label: str
    cells: list[tuple[str, float | None]]
    """Each with the value by which it sorts."""
    depth: int
    subject: Subject | None
    place: Subject | None
    anchor: str


@dataclass(frozen=True)
class Table:
    title: str
    label: str
    """The heading of the first column."""
    headings: list[str]
    rows: list[Row]
    sorts: bool


def read_subject(raw: tuple[str, str | None, str | None, int] | None) -> Subject | None:
    return raw and Subject(raw[0], fields.printable(raw[1]), fields.printable(raw[2]), raw[3])


def _row(raw: Json, anchors: Anchors | None) -> Row:
    subject = read_subject(raw.get("subject"))
    return Row(
        label=fields.text(raw, "label"),
        cells=list(zip_longest(fields.texts(raw, "cells"), raw.get("values", []))),
        depth=raw.get("depth", 0),
        subject=subject,
        place=read_subject(raw.get("place")),
        anchor="" if anchors is None else anchors.claim(subject),
    )


def read_table(raw: Json, anchors: Anchors | None = None) -> Table:
    """With `anchors`, its rows claim their subjects."""
    return Table(
        title=fields.text(raw, "title"),
        label=fields.text(raw, "label"),
        headings=fields.texts(raw, "headings"),
        rows=[_row(it, anchors) for it in raw["rows"]],
        sorts=any("values" in it for it in raw["rows"]),
    )
