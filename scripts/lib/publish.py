"""Turns a finished run into a folder that is small enough to commit."""

import json
import lzma
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from program import Json, call

SIZE_SWEEP = re.compile(r"^### (\w+), ((\w+), by n\b.*\n\n(?:- .*\n)+)", re.MULTILINE)


def objections(results: Json, folder: Path) -> Iterator[str]:
    if folder.exists():
        yield f"{folder} exists already"
    if not results.get("complete"):
        yield "the run is unfinished; `cacheduel run --resume` finishes it"
    if not results["build"]["fit_for_timing"]:
        yield "it is of a debug or sanitizer build"
    if (results["build"]["commit"] or "unknown").endswith(("unknown", "-dirty")):
        yield "it is not of a commit without changes, so nobody could repeat it"
    if any(entry["status"] == "failed" for duel in results["duels"] for entry in duel["entries"]):
        yield "a variant failed in it"


def headline_charts(charts: Path, pattern: str, scenario: str) -> list[Path]:
    """Time by size, and the first map of winners for each parameter."""
    wanted = re.compile(rf"{pattern}-{scenario}-(time-n|winners-\w+)\.png")
    return sorted(path for path in charts.iterdir() if wanted.fullmatch(path.name))


def keep(chart: Path, folder: Path) -> str:
    shutil.copy(chart, folder)
    return f"![{chart.stem.replace('-', ' ')}]({chart.name})\n"


def readme(results: Json, markdown: str, charts: Path, folder: Path) -> Iterator[str]:
    """Its paragraphs. The charts that they show are copied to the folder."""
    yield re.split(r"\n(?=##)", markdown, maxsplit=1)[0]
    yield (
        f"Commit {results['build']['commit']}, {results['plan']['preset']} preset, "
        f"{len(results['duels'])} duels, started {results['started']}. Below is each scenario's "
        "first sweep by size. [The rest](../README.md) is in `results.json.xz`.\n"
    )
    verdicts: dict[str, dict[str, str]] = {}
    for pattern, sweep, scenario in SIZE_SWEEP.findall(markdown):
        verdicts.setdefault(pattern, {}).setdefault(scenario, sweep)
    for pattern, by_scenario in verdicts.items():
        yield f"## {pattern}\n"
        for place, (scenario, sweep) in enumerate(by_scenario.items()):
            yield f"### {sweep}"
            if place == 0:
                yield from (keep(it, folder) for it in headline_charts(charts, pattern, scenario))
    if (charts / "ladder.png").exists():
        yield "## The machine\n"
        yield keep(charts / "ladder.png", folder)


def main(build: str, source: str, target: str) -> int:
    program, folder = Path(build, "cacheduel"), Path(target)
    markdown = call(program, "export", "--format", "markdown", "--", source)
    text = Path(source).read_bytes()
    text = lzma.decompress(text) if text.startswith(b"\xfd7zXZ") else text
    results = json.loads(text)
    if reasons := list(objections(results, folder)):
        print(f"cannot publish {source}: {'; '.join(reasons)}", file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory() as report:
        call(program, "report", "-o", report, "--", source)
        folder.mkdir(parents=True)
        paragraphs = readme(results, markdown, Path(report, "charts"), folder)
        (folder / "README.md").write_text("\n".join(paragraphs), encoding="utf-8")
    (folder / "results.json.xz").write_bytes(lzma.compress(text))
    print(f"Published: {folder}")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
