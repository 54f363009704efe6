"""The struct whose layouts a pattern races, as the C program has worded it."""

from dataclasses import dataclass

from . import fields
from .fields import Json

LETTERS_IN_A_BYTE = 2


@dataclass(frozen=True)
class Segment:
    """The part of a field or a hole that lies in one cache line."""

    name: str
    bytes: int
    heat: str

    @property
    def fits(self) -> bool:
        """Whether the name has room within the bytes, on a wide screen."""
        return len(self.name) + 1 <= LETTERS_IN_A_BYTE * self.bytes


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
class Array:
    fields: list[str]
    bytes: int
    items: int
    """Both are of one element."""


@dataclass(frozen=True)
class UserStruct:
    size: str
    kept_whole: str
    lines: list[CacheLine]
    systems: list[tuple[str, str]]
    """Each one's name, and what it visits."""
    fields: list[Field]
    layouts: dict[str, list[Array]]

    def heat_of(self, name: str) -> str:
        """That of a nested struct is the heat of its hottest member."""
        heats = {
            segment.heat
            for line in self.lines
            for segment in line.segments
            if f"{segment.name}.".startswith(f"{name}.") or name.startswith(f"{segment.name}.")
        }
        return next((heat for heat in ("often", "seldom") if heat in heats), "never")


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
                Array(fields.texts(array, "fields"), array["bytes"], array["items"])
                for array in it["arrays"]
            ]
            for it in raw["layouts"]
        },
    )
