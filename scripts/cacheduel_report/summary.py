"""Each pattern's answer, as the C program has chosen and worded it."""

from dataclasses import dataclass

from . import fields
from .causes import Cause, read_cause
from .fields import Json
from .user_struct import UserStruct, read_user_struct


@dataclass(frozen=True)
class SummaryRow:
    role: str
    role_words: str
    label: str
    phrase: str
    is_tagged: bool
    """Whether the label says more than the variant's name: its toolchain, or "unverified"."""
    time: str
    factor: float | None
    """Its speed-up over the first row."""
    factor_text: str
    is_too_noisy: bool
    cause: str
    why: Cause | None

    @property
    def caption(self) -> str:
        """For where the label does not stand beside it."""
        if self.is_tagged and self.phrase != self.label:
            return f"{self.label}, {self.phrase}"
        return self.phrase


@dataclass(frozen=True)
class ThresholdPoint:
    value: float
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Threshold:
    """The cure's speed-up over the plain way, along the parameter that can undo it."""

    parameter: str
    meaning: str
    plain: str
    cure: str
    bracket: tuple[float, float] | None
    points: list[ThresholdPoint]
    duels: list[int]


@dataclass(frozen=True)
class Summary:
    pattern: str
    question: str
    duel: int
    setting: str
    rows: list[SummaryRow]
    answer: list[str]
    """Only if the user's own code races."""
    notes: list[str]
    """Apart from those in the answer."""
    recommended: str
    analyze_command: str
    emit_command: str
    """Either is empty if it would not work."""
    threshold: Threshold | None
    user_struct: UserStruct | None

    @property
    def rivals(self) -> list[SummaryRow]:
        """The rows that have a factor over the first."""
        return [row for row in self.rows[1:] if row.factor]

    @property
    def leading_cause(self) -> SummaryRow | None:
        """The recommended layout or the user's own variant matters most, and then the cure."""

        def rank(row: SummaryRow) -> tuple[bool, ...]:
            return row.label != self.recommended, row.role != "yours", row.role != "cure"

        return min((row for row in self.rows if row.cause), key=rank, default=None)

    @property
    def causes(self) -> list[Cause]:
        rows = sorted(self.rows, key=lambda row: row is not self.leading_cause)
        return list(dict.fromkeys(row.why for row in rows if row.why))


def _row(raw: Json) -> SummaryRow:
    return SummaryRow(
        role=fields.text(raw, "role"),
        role_words=fields.text(raw, "role_words"),
        label=fields.text(raw, "label"),
        phrase=fields.text(raw, "phrase") or fields.text(raw, "label"),
        is_tagged=raw["is_tagged"],
        time=fields.text(raw, "time"),
        factor=fields.positive(raw, "factor"),
        factor_text=fields.text(raw, "factor_text"),
        is_too_noisy=raw["is_too_noisy"],
        cause=fields.text(raw, "cause"),
        why=read_cause(why) if (why := fields.record(raw, "why")) else None,
    )


def _point(raw: Json) -> ThresholdPoint | None:
    value = fields.number(raw, "value")
    estimate, low, high = (fields.positive(raw, key) for key in ("estimate", "low", "high"))
    if value is None or not estimate:
        return None
    return ThresholdPoint(value, estimate, low or estimate, high or estimate)


def _threshold(raw: Json) -> Threshold:
    low, high = fields.number(raw, "low"), fields.number(raw, "high")
    points = fields.records(raw, "points")
    return Threshold(
        parameter=fields.text(raw, "parameter"),
        meaning=fields.text(raw, "meaning"),
        plain=fields.text(raw, "plain"),
        cure=fields.text(raw, "cure"),
        bracket=None if low is None or high is None else (low, high),
        points=sorted(filter(None, map(_point, points)), key=lambda point: point.value),
        duels=[point["duel"] for point in points],
    )


def read_summary(raw: Json, next_steps: Json) -> Summary:
    answer, commands = fields.texts(raw, "answer"), fields.record(next_steps, raw["pattern"])
    return Summary(
        pattern=fields.text(raw, "pattern"),
        question=fields.text(raw, "question"),
        duel=raw["duel"],
        setting=fields.text(raw, "setting"),
        rows=[_row(row) for row in fields.records(raw, "rows")],
        answer=answer,
        notes=[note for note in fields.texts(raw, "notes") if note not in answer],
        recommended=fields.text(raw, "recommended"),
        analyze_command=fields.text(commands, "analyze"),
        emit_command=fields.text(commands, "emit"),
        threshold=_threshold(found) if (found := fields.record(raw, "threshold")) else None,
        user_struct=read_user_struct(found) if (found := fields.record(raw, "struct")) else None,
    )
