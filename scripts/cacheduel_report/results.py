"""Results as typed records, with the words that the C program gives for them."""

import shlex
from dataclasses import dataclass

from . import fields, formatting
from .analysis import Analysis, Limit, ProbePoint, read_analysis, read_limit, read_probe
from .causes import Cause, read_cause
from .conclusions import Budget, Sweep, read_budget, read_sweep
from .fields import Json
from .formatting import Setting
from .profile import Profile, read_profile
from .summary import Summary, read_summary
from .tables import Table, read_table

# Facts that say nothing about a user's programs.
OF_OUR_BUILD = ("instruction set", "compiler", "flags", "commit")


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
    speedup_text: str
    behind_best: Interval | None
    frames: tuple[float | None, ...]
    """The p50, p99 and worst of those that were timed one by one."""
    phase_ns: dict[str, float]


@dataclass(frozen=True)
class Entry:
    label: str
    kind: str
    phrase: str
    """What it is, in a few plain words."""
    summary: str
    loses: str
    build: str
    """The compiler and flags, if they are not those of the whole run."""
    status: str
    reason: str
    timing: Timing | None
    is_baseline: bool
    bytes: float | None
    counters: dict[str, float]
    """For each frame; only those that were measured."""
    work: dict[str, float]
    """The variant's own counts, likewise."""
    analysis: Analysis | None
    why_no_analysis: str
    blame: list[str]
    """Where it misses: words and source locations in turn."""
    limit: Limit | None


@dataclass(frozen=True, eq=False)
class Duel:
    pattern: str
    scenario: str
    trace: str
    seed: float | None
    n: float
    settings: dict[str, Setting]
    """All parameters, with n."""
    meanings: dict[str, str]
    """Of those parameters that the results explain."""
    narrows: str
    """The parameter whose threshold it was played to narrow, or empty."""
    pattern_summary: str
    scenario_summary: str
    item: str
    items: str
    items_per_frame: float
    nominal_item_bytes: float | None
    baseline: str
    winner: str
    """A label, or empty."""
    why_no_winner: str
    verdict: str
    scenario_verdict: str
    """Only in the first duel of its scenario."""
    toolchain_verdicts: list[str]
    causes: list[Cause]
    spoiled: bool
    repeats_input: bool
    command: str
    allocators: list[str]
    warnings: list[str]
    entries: list[Entry]
    was_timed: bool
    commands: Table | None
    """If its entries are whole programs, their figures."""

    def analyzed(self) -> list[tuple[Entry, Analysis]]:
        return [(entry, entry.analysis) for entry in self.entries if entry.analysis]

    def ranked(self) -> list[tuple[Entry, Timing]]:
        timed = [(entry, entry.timing) for entry in self.entries if entry.timing]
        return sorted(timed, key=lambda pair: pair[1].ns_per_frame)

    def entry(self, label: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.label == label), None)


@dataclass(frozen=True)
class Cache:
    name: str
    bytes: float
    """What it was found to hold, where that is much less than is reported."""
    reported_bytes: float

    def describe(self) -> str:
        usable = f" (about {formatting.size(self.bytes)} usable)"
        reported = f"{self.name} {formatting.size(self.reported_bytes)}"
        return reported + usable if self.bytes < self.reported_bytes else reported


@dataclass(frozen=True)
class UnfinishedFile:
    name: str
    lack: str
    command: str
    """Empty if the build that started the run is not this one."""


@dataclass(frozen=True)
class Results:
    files: str
    unfinished: list[UnfinishedFile]
    complete: bool
    cpu: str
    machine: str
    """The processor, with whatever tells this run from the report's others."""
    facts: dict[str, str]
    """What is known of the machine and the build, in words."""
    caches: list[Cache]
    fit_for_timing: bool
    has_only_commands: bool
    warnings: list[str]
    duels: list[Duel]
    summaries: list[Summary]
    sweeps: list[Sweep]
    budgets: list[Budget]
    probe: list[ProbePoint]
    profile: Profile | None

    def cache_holding(self, duel: Duel) -> Cache | None:
        """The smallest that holds the nominal size of the data."""
        size = duel.n * (duel.nominal_item_bytes or 0)
        return next((cache for cache in self.caches if 0 < size <= cache.bytes), None)

    def place_of(self, duel: Duel) -> str:
        """Empty if it is not known."""
        if not self.caches or not duel.nominal_item_bytes:
            return ""
        holder = self.cache_holding(duel)
        return f"within {holder.name}" if holder else f"past {self.caches[-1].name}"


def _interval(owner: Json, key: str) -> Interval | None:
    estimate, low, high = (
        fields.positive(fields.record(owner, key), k) for k in ("estimate", "low", "high")
    )
    return Interval(estimate, low, high) if estimate and low and high else None


def _entry(raw: Json, words: Json, items_per_frame: float) -> Entry:
    timing = None
    if raw["status"] == "ok" and (ns_per_frame := fields.positive(raw, "ns_per_frame")):
        timing = Timing(
            ns_per_frame=ns_per_frame,
            ns_per_item=fields.positive(raw, "ns_per_item") or ns_per_frame / items_per_frame,
            speedup=_interval(raw, "speedup"),
            speedup_text=fields.text(words, "speedup"),
            behind_best=_interval(raw, "behind_best"),
            frames=tuple(
                fields.positive(fields.record(raw, "frame_ns"), key)
                for key in ("p50", "p99", "max")
            ),
            phase_ns=fields.numbers(raw, "phase_ns"),
        )
    return Entry(
        label=fields.text(raw, "label"),
        kind=fields.text(raw, "kind"),
        phrase=fields.text(raw, "phrase") or fields.text(raw, "summary"),
        summary=fields.text(raw, "summary"),
        loses=fields.text(raw, "loses"),
        build=" ".join(filter(None, (fields.text(raw, key) for key in ("compiler", "flags")))),
        status=fields.text(raw, "status"),
        reason=fields.text(raw, "reason"),
        timing=timing,
        is_baseline=raw.get("is_baseline") is True,
        bytes=fields.number(raw, "bytes"),
        counters=fields.numbers(raw, "counters"),
        work=fields.numbers(raw, "work"),
        analysis=read_analysis(fields.record(raw, "cache"), words["source"], items_per_frame),
        why_no_analysis=fields.text(raw, "reason")
        or fields.text(fields.record(raw, "unmeasured"), "cache"),
        blame=fields.texts(words, "blame"),
        limit=read_limit(fields.record(raw, "limit")),
    )


def _setting(params: Json, key: str) -> Setting:
    number = fields.number(params, key)
    return fields.text(params, key) if number is None else number


def _duel(raw: Json, words: Json) -> Duel:
    params, about = fields.record(raw, "params"), fields.record(raw, "about")
    meanings = fields.record(about, "parameters")
    n = fields.positive(params, "n") or 1
    items_per_frame = fields.positive(raw, "items_per_frame") or n
    return Duel(
        pattern=fields.text(raw, "pattern"),
        scenario=fields.text(raw, "scenario"),
        trace=fields.text(fields.record(raw, "trace"), "name"),
        seed=fields.number(raw, "seed"),
        n=n,
        settings={fields.printable(key): _setting(params, key) for key in params},
        meanings={fields.printable(key): fields.text(meanings, key) for key in meanings},
        narrows=fields.text(raw, "narrows"),
        pattern_summary=fields.text(about, "pattern"),
        scenario_summary=fields.text(about, "scenario"),
        item=fields.text(about, "item") or "item",
        items=fields.text(about, "items") or "items",
        items_per_frame=items_per_frame,
        nominal_item_bytes=fields.positive(raw, "nominal_item_bytes"),
        baseline=fields.text(raw, "baseline"),
        winner=fields.text(words, "winner"),
        why_no_winner=fields.text(words, "why_no_winner"),
        verdict=fields.text(words, "verdict"),
        scenario_verdict=fields.text(words, "scenario_verdict"),
        toolchain_verdicts=fields.texts(words, "toolchains"),
        causes=[read_cause(cause) for cause in fields.records(words, "causes")],
        spoiled=raw["spoiled"],
        repeats_input=raw["repeats_input"],
        command=fields.text(raw, "command"),
        allocators=sorted({it["allocator"] for it in raw["entries"] if it["allocator"]}),
        warnings=fields.texts(raw, "warnings"),
        entries=[
            _entry(*pair, items_per_frame) for pair in fields.with_words(raw, words, "entries")
        ],
        was_timed=raw["clock"] is not None,
        commands=read_table(words["page"]["commands"][0]) if "page" in words else None,
    )


def _users_code(raw: Json) -> str:
    """The digest of the compiled code shows whether two runs had the same."""
    builds = (
        f"{fields.text(source, 'name')} (code {fields.text(source, 'digest')[:8]}) "
        f"{fields.text(entry, 'compiler')} {fields.text(entry, 'flags')}".rstrip()
        for duel in raw["duels"]
        for entry in duel["entries"]
        if (source := fields.record(entry, "source"))
    )
    return "; ".join(dict.fromkeys(builds))


def _facts(raw: Json, caches: list[Cache]) -> dict[str, str]:
    machine, build = fields.record(raw, "machine"), fields.record(raw, "build")
    cores, memory = fields.positive(machine, "cores"), fields.positive(machine, "memory_bytes")
    pinned = fields.number(machine, "pinned_cpu")
    facts = {
        "processor": fields.text(machine, "cpu"),
        "cores": f"{cores:.0f} {'core' if cores == 1 else 'cores'}" if cores else "",
        "caches": ", ".join(cache.describe() for cache in caches),
        "memory": formatting.size(memory) if memory else "",
        "kernel": fields.text(machine, "kernel"),
        "governor": fields.text(machine, "governor"),
        "turbo": {True: "on", False: "off", None: ""}[machine["turbo"]],
        "huge pages": fields.text(machine, "huge_pages"),
        "instruction set": fields.text(machine, "isa"),
        "pinning": "not pinned" if pinned is None else f"pinned to CPU {pinned:.0f}",
        "compiler": fields.text(build, "compiler"),
        "flags": fields.text(build, "flags"),
        "commit": fields.text(build, "commit"),
        "options": shlex.join(fields.texts(fields.record(raw, "plan"), "arguments")),
        "your code": _users_code(raw),
        "started": fields.text(raw, "started"),
    }
    return {name: words for name, words in facts.items() if words}


def read_results(raw: Json, words: Json) -> Results:
    files = ", ".join(fields.text(it, "name") for it in words["files"])
    machine, build = fields.record(raw, "machine"), fields.record(raw, "build")
    cpu = fields.text(machine, "cpu") or "an unknown processor"
    caches = [
        Cache(fields.text(it, "name"), fields.positive(it, "effective_bytes") or size, size)
        for it in fields.records(machine, "caches")
        if (size := fields.positive(it, "bytes"))
    ]
    duels = [_duel(*pair) for pair in fields.with_words(raw, words, "duels")]
    facts = _facts(raw, caches) | {"files": files}
    is_of_commands = bool(duels) and all(duel.commands for duel in duels)
    if is_of_commands:
        facts = {name: it for name, it in facts.items() if name not in OF_OUR_BUILD}
    return Results(
        files=files,
        unfinished=[
            UnfinishedFile(*(fields.text(it, key) for key in ("name", "lack", "resume")))
            for it in words["files"]
            if it["lack"]
        ],
        complete=raw.get("complete") is True,
        cpu=cpu,
        machine=cpu,
        facts=facts,
        caches=caches,
        fit_for_timing=is_of_commands or build.get("fit_for_timing") is not False,
        has_only_commands=is_of_commands,
        warnings=fields.texts(raw, "warnings"),
        duels=duels,
        summaries=[
            read_summary(it, words["next_steps"]) for it in fields.records(words, "summary")
        ],
        sweeps=[read_sweep(*pair) for pair in fields.with_words(raw, words, "sweeps")],
        budgets=[read_budget(*pair) for pair in fields.with_words(raw, words, "budgets")],
        probe=read_probe(fields.record(raw, "probe")),
        profile=read_profile(words["profile"]) if words["profile"] else None,
    )
