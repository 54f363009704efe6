"""The cache analysis and the probe as typed records. Misses are for each item."""

import string
from dataclasses import dataclass

from . import fields
from .fields import Json


@dataclass(frozen=True)
class Level:
    name: str
    misses: float
    scattered: float
    prefetched: float
    """Those of the scattered that the code asked for ahead of time."""
    chained: float | None
    """Those of the scattered that each wait for the one before. Old files do not say."""
    compulsory: float
    capacity: float
    conflict: float


@dataclass(frozen=True)
class Picture:
    bytes: float
    bands: list[list[int]]
    """From the lowest address up; in each, fetches from 0 to 9 as time goes on."""
    phases: list[tuple[str, float, float]]
    close_up: list[list[bool]]
    """For some lines in a row, whether each byte was used."""


@dataclass(frozen=True)
class Analysis:
    levels: list[Level]
    tlb: Level
    unseen: list[str]
    fetched_bytes: float
    utilization: float | None
    working_set: float
    curve: list[tuple[float, float]]
    picture: Picture | None
    work: dict[str, float]
    """The instructions and mispredictions, if they were simulated."""
    why_no_work: str
    sources: dict[str, str]
    """The text of the lines that miss most, by "file:line"."""
    phase_misses: dict[str, list[float]]
    """By level, for each item."""

    def source_at(self, place: str) -> str:
        """A place in inlined code goes on to say where that was called from."""
        return self.sources.get(place.partition(" from ")[0], "")


@dataclass(frozen=True)
class Limit:
    level: str
    share: float


@dataclass(frozen=True)
class ProbePoint:
    bytes: float
    latency_ns: float
    read_gb_per_s: float
    read_write_gb_per_s: float


def _level(name: str, raw: Json, items: float) -> Level:
    def per_item(key: str) -> float:
        return fields.amount(raw, key) / items

    return Level(
        name=name,
        misses=per_item("misses_per_frame"),
        scattered=per_item("scattered"),
        prefetched=per_item("software_prefetched"),
        chained=None if fields.number(raw, "chained") is None else per_item("chained"),
        compulsory=per_item("compulsory"),
        capacity=per_item("capacity"),
        conflict=per_item("conflict"),
    )


def _rows(raw: Json, key: str) -> list[list[int]]:
    """Empty unless they are rows of hexadecimal digits, all of one length."""
    rows = fields.texts(raw, key)
    if not all(
        row and len(row) == len(rows[0]) and not row.strip(string.hexdigits) for row in rows
    ):
        return []
    return [[int(digit, 16) for digit in row] for row in rows]


def _picture(raw: Json) -> Picture | None:
    bands, close_up = _rows(raw, "bands"), _rows(raw, "close_up")
    if not bands or not close_up:
        return None
    return Picture(
        bytes=fields.amount(raw, "bytes"),
        bands=bands,
        phases=[
            (
                fields.text(phase, "name"),
                fields.amount(phase, "from"),
                fields.amount(phase, "until"),
            )
            for phase in fields.records(raw, "phases")
        ],
        close_up=[
            [bool(digit >> bit & 1) for digit in row for bit in range(4)] for row in close_up
        ],
    )


def read_analysis(raw: Json, source: Json, items: float) -> Analysis | None:
    levels = [_level(fields.text(it, "name"), it, items) for it in fields.records(raw, "levels")]
    if not levels:
        return None
    curve = fields.record(raw, "curve")
    points = zip(
        fields.amounts(curve, "bytes"), fields.amounts(curve, "misses_per_frame"), strict=False
    )
    return Analysis(
        levels=levels,
        tlb=_level("TLB", fields.record(raw, "tlb"), items),
        unseen=fields.texts(raw, "unseen"),
        fetched_bytes=fields.amount(raw, "fetched_bytes_per_frame") / items,
        utilization=fields.number(raw, "line_utilization"),
        working_set=fields.amount(raw, "working_set_bytes"),
        curve=[(size, misses / items) for size, misses in points if size >= 1],
        phase_misses={
            fields.text(phase, "name"): [
                it / items for it in fields.amounts(phase, "misses_per_frame")
            ]
            for phase in fields.records(raw, "phases")
        },
        picture=_picture(fields.record(raw, "picture")),
        work={
            name: fields.amount(raw, f"{name}_per_frame") / items
            for name in ("instructions", "mispredictions")
            if fields.number(raw, f"{name}_per_frame") is not None
        },
        why_no_work=fields.text(fields.record(raw, "unmeasured"), "instructions"),
        sources={place: fields.text(source, place) for place in source},
    )


def read_limit(raw: Json) -> Limit | None:
    share = fields.positive(raw, "share")
    return Limit(fields.text(raw, "level"), share) if share else None


def read_probe(raw: Json) -> list[ProbePoint]:
    keys = ("bytes", "latency_ns", "read_gb_per_s", "read_write_gb_per_s")
    rows = [[fields.amount(point, key) for key in keys] for point in fields.records(raw, "points")]
    return [ProbePoint(*row) for row in rows if min(row) > 0]
