"""The profile of a user's program, and the comparison of two, as the C program has worded them."""

import textwrap
from dataclasses import dataclass

from . import fields
from .fields import Json
from .frames import FrameChart, read_frame_chart
from .tables import Anchors, Subject, Table, read_subject, read_table
from .user_struct import UserStruct, read_user_struct


@dataclass(frozen=True)
class Finding:
    headline: str
    detail: str
    saving: str
    command: str
    subjects: list[Subject]


@dataclass(frozen=True)
class ProfiledType:
    name: str
    picture: UserStruct
    fields: Table
    anchor: str


@dataclass(frozen=True)
class SourceLine:
    number: int
    text: str
    share: float
    """Of the cost of all misses."""
    cells: list[str]
    anchor: str


@dataclass(frozen=True)
class Profile:
    program: str
    mishaps: list[str]
    run: str
    time: str
    totals: str
    columns: str
    coverage: list[str]
    findings: list[Finding]
    first_frame: int
    frames: FrameChart | None
    heavy_frames: list[str]
    source_headings: list[str]
    sources: dict[str, list[list[SourceLine]]]
    """The excerpts of each file."""
    types: list[ProfiledType]
    tables: list[Table]
    calls: Table | None
    sharing: list[Table]
    anchors: Anchors
    worst_frame: "Profile | None"

    @property
    def sections(self) -> dict[str, str]:
        """The short titles of those that it has, by the ends of their anchors."""
        offered = (
            ("findings", "Findings", True),
            ("frames", "Frames", self.frames),
            ("calls", "Calls", self.calls),
            ("misses", "Where the misses are", True),
            ("structs", "Structs", self.types),
            ("sharing", "Threads", self.sharing),
            ("source", "Source", self.sources),
            ("worst", "The heaviest frame", self.worst_frame),
        )
        return {part: title for part, title, is_there in offered if is_there}


@dataclass(frozen=True)
class Comparison:
    before: int
    after: int
    """Both are indices of runs."""
    warnings: list[str]
    outcome: str
    totals: Table | None
    """None if the profiles cannot be compared."""
    left_out: str
    better: list[Table]
    worse: list[Table]


def _finding(raw: Json) -> Finding:
    headline, detail, saving = (fields.text(raw, key) for key in ("headline", "detail", "saving"))
    subjects = list(filter(None, map(read_subject, raw["subjects"])))
    return Finding(headline, detail, saving, raw["command"] or "", subjects)


def _sources(excerpts: list[Json], anchors: Anchors) -> dict[str, list[list[SourceLine]]]:
    by_file: dict[str, list[list[SourceLine]]] = {}
    for excerpt in excerpts:
        file, lines = fields.text(excerpt, "file"), []
        code = textwrap.dedent("\n".join(fields.text(it, "text") for it in excerpt["lines"]))
        pairs = zip(excerpt["lines"], code.split("\n"), strict=False)
        for number, (raw, text) in enumerate(pairs, excerpt["first_line"]):
            anchor = anchors.claim(Subject("line", file=file, line=number))
            lines.append(SourceLine(number, text, raw["share"], fields.texts(raw, "cells"), anchor))
        by_file.setdefault(file, []).append(lines)
    return by_file


def _type(raw: Json, anchors: Anchors) -> ProfiledType:
    name = fields.text(raw, "name")
    picture, table = read_user_struct(raw["picture"]), read_table(raw["fields"])
    return ProfiledType(name, picture, table, anchors.claim(Subject("type", name)))


def read_profile(raw: Json) -> Profile:
    anchors = Anchors()
    # A link leads to a line's source or a struct's picture, and failing that to a row.
    sources = _sources(raw["source"]["excerpts"], anchors)
    types = [_type(it, anchors) for it in raw["types"]]
    tables = [read_table(it, anchors) for it in raw["tables"]]
    return Profile(
        program=fields.text(raw, "program") or "the program",
        mishaps=fields.texts(raw, "mishaps"),
        run=fields.text(raw, "run"),
        time=fields.text(raw, "time"),
        totals=fields.text(raw, "totals"),
        columns=fields.text(raw, "columns"),
        coverage=fields.texts(raw, "coverage"),
        findings=[_finding(it) for it in raw["findings"]],
        first_frame=raw["first_frame"],
        frames=read_frame_chart(raw["frames"]),
        heavy_frames=fields.texts(raw, "heavy_frames"),
        source_headings=fields.texts(raw["source"], "headings"),
        sources=sources,
        types=types,
        tables=tables,
        calls=next(map(read_table, raw["calls"]), None),
        sharing=[read_table(it) for it in raw["sharing"]],
        anchors=anchors,
        worst_frame=read_profile(raw["worst_frame"]) if "worst_frame" in raw else None,
    )


def read_comparison(raw: Json) -> Comparison:
    page = raw["page"]
    return Comparison(
        before=raw["before"],
        after=raw["after"],
        warnings=fields.texts(page, "warnings"),
        outcome=fields.text(page, "outcome"),
        totals=next(map(read_table, fields.records(page, "totals")), None),
        left_out=fields.text(page, "left_out"),
        better=[read_table(it) for it in fields.records(page, "better")],
        worse=[read_table(it) for it in fields.records(page, "worse")],
    )
