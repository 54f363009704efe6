"""The sweeps and budgets that the C program has found and worded, as typed records."""

from dataclasses import dataclass

from . import fields
from .fields import Json


@dataclass(frozen=True)
class Sweep:
    parameter: str
    duels: list[int]
    """Indices, in the order of the parameter."""
    sentences: list[str]
    verdict: list[str]
    """Those of the sentences that are about the lead."""
    brackets: list[tuple[float, float]]


@dataclass(frozen=True)
class Capacity:
    text: str
    items: float | None


@dataclass(frozen=True)
class Budget:
    title: str
    duels: list[int]
    rows: list[tuple[str, Capacity, Capacity]]
    """For each entry, by its typical frame and by its p99."""


def read_sweep(raw: Json) -> Sweep:
    return Sweep(
        parameter=fields.text(raw, "parameter"),
        duels=raw["duels"],
        sentences=fields.texts(raw, "sentences"),
        verdict=fields.texts(raw, "verdict"),
        brackets=[(crossover["low"], crossover["high"]) for crossover in raw["crossovers"]],
    )


def _capacity(raw: Json) -> Capacity:
    return Capacity(raw["text"], fields.number(raw, "estimate") or fields.number(raw, "fits"))


def read_budget(raw: Json) -> Budget:
    rows = [
        (fields.text(entry, "label"), _capacity(entry["typical"]), _capacity(entry["p99"]))
        for entry in raw["entries"]
    ]
    return Budget(fields.text(raw, "title"), raw["duels"], rows)
