"""What the C program hands over: the runs, which it has checked and merged, and their verdicts."""

import json
from dataclasses import dataclass

from . import fields
from .fields import Json
from .machine_names import differences_among, name_machines
from .profile import Comparison, read_comparison
from .results import Duel, Results, read_results


@dataclass(frozen=True)
class MachineVerdict:
    duel: Duel | None
    leaders: str
    wins: bool
    margin: str
    """The size, and the lead at it."""


@dataclass(frozen=True)
class MatchedDuels:
    title: str
    outcome: str
    group: str
    """One of "flips", "holds" and "undecided"."""
    cells: list[MachineVerdict]
    """For each run."""


@dataclass(frozen=True)
class ReportInput:
    winning_rule: str
    source_notes: list[str]
    """Whose source code the page holds, and whose was not found."""
    runs: list[Results]
    agreement: str
    side_by_side: list[MatchedDuels]
    comparison: Comparison | None

    @property
    def differences(self) -> dict[str, list[str]]:
        return differences_among([it for it in self.runs if not it.profile])

    @property
    def own_question(self) -> str:
        """Empty unless all the runs are of the user's own code, and ask the same."""
        summaries = [summary for run in self.runs for summary in run.summaries]
        questions = {it.question if it.answer else "" for it in summaries}
        return questions.pop() if len(questions) == 1 else ""


def _matched(raw: Json, runs: list[Results]) -> MatchedDuels:
    cells = [
        MachineVerdict(
            duel=None if cell["duel"] is None else results.duels[cell["duel"]],
            leaders=fields.text(cell, "leaders"),
            wins=cell["wins"],
            margin=fields.text(cell, "margin"),
        )
        for cell, results in zip(raw["cells"], runs, strict=True)
    ]
    return MatchedDuels(fields.text(raw, "title"), raw["outcome"], raw["group"], cells)


def read_input(text: bytes) -> ReportInput:
    raw = json.loads(text)
    runs = name_machines([read_results(run["results"], run["words"]) for run in raw["runs"]])
    return ReportInput(
        winning_rule=raw["winning_rule"],
        source_notes=fields.texts(raw, "source_notes"),
        runs=runs,
        agreement=raw["side_by_side"]["summary"],
        side_by_side=[_matched(row, runs) for row in raw["side_by_side"]["rows"]],
        comparison=read_comparison(raw["comparison"]) if "comparison" in raw else None,
    )
