"""Reads a results file into typed records, or says why it cannot."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FORMAT = "cacheduel-results"
NEWEST_VERSION = 1

Setting = float | str
Json = dict[str, Any]


class InputError(Exception):
    """The user's input is at fault, and the message says how."""


@dataclass(frozen=True)
class Interval:
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Timing:
    ns_per_frame: float
    ns_per_item: float
    speedup: Interval | None
    behind_best: Interval | None


@dataclass(frozen=True)
class Entry:
    label: str
    kind: str
    summary: str
    status: str
    reason: str
    timing: Timing | None
    is_baseline: bool
    contends: bool
    bytes: float | None
    counters: dict[str, float]
    """For each frame; only those that were measured."""
    work: dict[str, float]
    """The variant's own counts, likewise."""


@dataclass(frozen=True)
class Duel:
    pattern: str
    scenario: str
    trace: str
    seed: float | None
    n: float
    settings: dict[str, Setting]
    """All parameters, with n."""
    choices: dict[str, list[str]]
    """The natural order of those parameters that are not numbers."""
    pattern_summary: str
    scenario_summary: str
    item: str
    items: str
    items_per_frame: float
    nominal_item_bytes: float | None
    baseline: str
    winner: str
    command: str
    warnings: list[str]
    entries: list[Entry]

    def ranked(self) -> list[tuple[Entry, Timing]]:
        timed = [(entry, entry.timing) for entry in self.entries if entry.timing]
        return sorted(timed, key=lambda pair: pair[1].ns_per_frame)


@dataclass(frozen=True)
class Cache:
    name: str
    bytes: float


@dataclass(frozen=True)
class Results:
    name: str
    complete: bool
    started: str
    cpu: str
    pinned_cpu: float | None
    caches: list[Cache]
    compiler: str
    flags: str
    commit: str
    fit_for_timing: bool
    warnings: list[str]
    duels: list[Duel]


def _printable(value: object) -> str:
    # JSON can spell half a surrogate pair, which no file can hold.
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _text(owner: Json, key: str) -> str:
    return _printable(owner.get(key))


def _number(owner: Json, key: str) -> float | None:
    value = owner.get(key)
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e30:
        return None
    return float(value)


def _positive(owner: Json, key: str) -> float | None:
    value = _number(owner, key)
    return value if value is not None and value > 1e-30 else None


def _object(owner: Json, key: str) -> Json:
    value = owner.get(key)
    return value if isinstance(value, dict) else {}


def _objects(owner: Json, key: str) -> list[Json]:
    value = owner.get(key)
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise InputError(f"it has no valid list of {key}")
    return value


def _texts(owner: Json, key: str) -> list[str]:
    value = owner.get(key)
    return [_printable(item) for item in value] if isinstance(value, list) else []


def _numbers(owner: Json, key: str) -> dict[str, float]:
    values = _object(owner, key)
    return {
        _printable(name): number for name in values if (number := _number(values, name)) is not None
    }


def _interval(owner: Json, key: str) -> Interval | None:
    estimate, low, high = (_positive(_object(owner, key), k) for k in ("estimate", "low", "high"))
    return Interval(estimate, low, high) if estimate and low and high else None


def _entry(raw: Json, items_per_frame: float) -> Entry:
    label = _text(raw, "label") or _text(raw, "variant")
    if not label or not _text(raw, "status"):
        raise InputError("an entry has no variant or status")
    timing = None
    if raw["status"] == "ok":
        ns_per_frame = _positive(raw, "ns_per_frame")
        if not ns_per_frame:
            raise InputError(f"{label} is ok but has no time")
        timing = Timing(
            ns_per_frame=ns_per_frame,
            ns_per_item=_positive(raw, "ns_per_item") or ns_per_frame / items_per_frame,
            speedup=_interval(raw, "speedup"),
            behind_best=_interval(raw, "behind_best"),
        )
    return Entry(
        label=label,
        kind=_text(raw, "kind"),
        summary=_text(raw, "summary"),
        status=_text(raw, "status"),
        reason=_text(raw, "reason"),
        timing=timing,
        is_baseline=raw.get("is_baseline") is True,
        contends=raw.get("contender") is True,
        bytes=_number(raw, "bytes"),
        counters=_numbers(raw, "counters"),
        work=_numbers(raw, "work"),
    )


def _setting(params: Json, key: str) -> Setting:
    number = _number(params, key)
    return _text(params, key) if number is None else number


def _duel(raw: Json) -> Duel:
    params, about = _object(raw, "params"), _object(raw, "about")
    n = _positive(params, "n")
    if not (_text(raw, "pattern") and _text(raw, "scenario") and n):
        raise InputError("a duel has no pattern, scenario or size")
    items_per_frame = _positive(raw, "items_per_frame") or n
    return Duel(
        pattern=_text(raw, "pattern"),
        scenario=_text(raw, "scenario"),
        trace=_text(_object(raw, "trace"), "name"),
        seed=_number(raw, "seed"),
        n=n,
        settings={_printable(key): _setting(params, key) for key in params},
        choices={key: _texts(_object(about, "choices"), key) for key in params},
        pattern_summary=_text(about, "pattern"),
        scenario_summary=_text(about, "scenario"),
        item=_text(about, "item") or "item",
        items=_text(about, "items") or "items",
        items_per_frame=items_per_frame,
        nominal_item_bytes=_positive(raw, "nominal_item_bytes"),
        baseline=_text(raw, "baseline"),
        winner=_text(raw, "winner"),
        command=_text(raw, "command"),
        warnings=_texts(raw, "warnings"),
        entries=[_entry(entry, items_per_frame) for entry in _objects(raw, "entries")],
    )


def _results(name: str, raw: Json) -> Results:
    machine, build = _object(raw, "machine"), _object(raw, "build")
    caches = _objects(machine, "caches") if machine.get("caches") else []
    return Results(
        name=_printable(name),
        complete=raw.get("complete") is True,
        started=_text(raw, "started"),
        cpu=_text(machine, "cpu") or "an unknown processor",
        pinned_cpu=_number(machine, "pinned_cpu"),
        caches=[Cache(_text(c, "name"), size) for c in caches if (size := _positive(c, "bytes"))],
        compiler=_text(build, "compiler"),
        flags=_text(build, "flags"),
        commit=_text(build, "commit"),
        fit_for_timing=build.get("fit_for_timing") is not False,
        warnings=_texts(raw, "warnings"),
        duels=[_duel(duel) for duel in _objects(raw, "duels")],
    )


def load(path: Path) -> Results:
    try:
        raw = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        message = f"{path} is not a cacheduel results file, or is cut short: {error}"
        raise InputError(message) from error
    if not isinstance(raw, dict) or raw.get("format") != FORMAT:
        raise InputError(f"{path} is not a cacheduel results file")
    version = _positive(raw, "version") or math.nan
    if version > NEWEST_VERSION:
        raise InputError(
            f"{path} has format version {version:g}, and this cacheduel reads up to "
            f"{NEWEST_VERSION}; use a newer one"
        )
    try:
        if version != NEWEST_VERSION:
            raise InputError("it has no valid version")
        return _results(path.name, raw)
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}") from error
