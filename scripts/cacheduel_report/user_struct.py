"""The struct whose layouts a pattern races, as the C program has worded it."""

from dataclasses import dataclass

from . import fields
from .fields import Json


@dataclass(frozen=True)
class Segment:
    """The part of a field or a hole that lies in one cache line."""

    name: str
    bytes: int
    heat: str


@dataclass(frozen=True)
class CacheLine:
    offset: int
    lines: int
    """More than one if a single field fills them all."""
    segments: list[Segment]


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    offset: int
    bytes: int
    uses: list[str]
    """For each system."""


@dataclass(frozen=True)
class UserStruct:
    size: str
    kept_whole: str
    lines: list[CacheLine]
    systems: list[tuple[str, str]]
    """Each one's name, and what it visits."""
    fields: list[Field]
    layouts: dict[str, list[list[str]]]
    """The fields in each array of each variant."""


def _line(raw: Json) -> CacheLine:
    segments = [Segment(fields.text(it, "name"), it["bytes"], it["heat"]) for it in raw["segments"]]
    return CacheLine(raw["offset"], raw["lines"], segments)


def _field(raw: Json) -> Field:
    uses = [fields.printable(use or "") for use in raw["uses"]]
    return Field(
        fields.text(raw, "name"), fields.text(raw, "type"), raw["offset"], raw["bytes"], uses
    )


def read_user_struct(raw: Json) -> UserStruct:
    return UserStruct(
        size=fields.text(raw, "size"),
        kept_whole=fields.text(raw, "kept_whole"),
        lines=[_line(it) for it in raw["lines"]],
        systems=[(fields.text(it, "name"), fields.text(it, "visits")) for it in raw["systems"]],
        fields=[_field(it) for it in raw["fields"]],
        layouts={
            fields.text(it, "variant"): [
                [fields.printable(name) for name in array] for array in it["arrays"]
            ]
            for it in raw["layouts"]
        },
    )
