"""The profile of a user's program, as the C program has worded it."""

from dataclasses import dataclass

from . import fields
from .fields import Json
from .user_struct import UserStruct, read_user_struct


@dataclass(frozen=True)
class Table:
    title: str
    label: str
    """The heading of the first column."""
    headings: list[str]
    rows: list[tuple[str, list[str]]]


@dataclass(frozen=True)
class Finding:
    headline: str
    detail: str
    saving: str


@dataclass(frozen=True)
class ProfiledType:
    name: str
    picture: UserStruct
    fields: Table


@dataclass(frozen=True)
class SourceLine:
    number: int
    text: str
    share: float
    """Of the cost of all misses."""
    cells: list[str]


@dataclass(frozen=True)
class Profile:
    program: str
    run: str
    totals: str
    columns: str
    first_level: str
    coverage: list[str]
    findings: list[Finding]
    tables: list[Table]
    types: list[ProfiledType]
    sharing: list[Table]
    sources: dict[str, list[list[SourceLine]]]
    """The excerpts of each file."""


def read_table(raw: Json) -> Table:
    rows = [(fields.text(it, "label"), fields.texts(it, "cells")) for it in raw["rows"]]
    return Table(
        fields.text(raw, "title"), fields.text(raw, "label"), fields.texts(raw, "headings"), rows
    )


def _sources(excerpts: list[Json]) -> dict[str, list[list[SourceLine]]]:
    by_file: dict[str, list[list[SourceLine]]] = {}
    for excerpt in excerpts:
        lines = [
            SourceLine(number, fields.text(it, "text"), it["share"], fields.texts(it, "cells"))
            for number, it in enumerate(excerpt["lines"], excerpt["first_line"])
        ]
        by_file.setdefault(fields.text(excerpt, "file"), []).append(lines)
    return by_file


def read_profile(raw: Json) -> Profile:
    return Profile(
        program=fields.text(raw, "program") or "the program",
        run=fields.text(raw, "run"),
        totals=fields.text(raw, "totals"),
        columns=fields.text(raw, "columns"),
        first_level=fields.text(raw, "first_level"),
        coverage=fields.texts(raw, "coverage"),
        findings=[
            Finding(*(fields.text(it, key) for key in ("headline", "detail", "saving")))
            for it in raw["findings"]
        ],
        tables=[read_table(it) for it in raw["tables"]],
        types=[
            ProfiledType(
                fields.text(it, "name"), read_user_struct(it["picture"]), read_table(it["fields"])
            )
            for it in raw["types"]
        ],
        sharing=[read_table(it) for it in raw["sharing"]],
        sources=_sources(raw["sources"]),
    )
