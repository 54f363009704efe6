"""Runs a built cacheduel for the benchmark scripts."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def call(program: Path, *arguments: str | Path, env: Mapping[str, str] | None = None) -> str:
    """Its standard output. If it fails, so does the script."""
    environment = {**os.environ, **(env or {})}
    done = subprocess.run(
        [program, *arguments], capture_output=True, text=True, check=False, env=environment
    )
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def patterns(program: Path, *options: str) -> list[Json]:
    listed: list[Json] = json.loads(call(program, "list", "--json", *options))["patterns"]
    return listed


def duels_in(results: Path) -> list[Json]:
    duels: list[Json] = json.loads(results.read_text())["duels"]
    return duels


def race(program: Path, *selectors: str) -> list[Json]:
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "results.json")
        call(program, "run", *selectors, "--no-summary", "-o", results)
        return duels_in(results)


def timed(duel: Json) -> dict[str, Json]:
    return {entry["label"]: entry for entry in duel["entries"] if entry["status"] == "ok"}


def choose(what: str, names: tuple[str, ...], known: Iterable[str]) -> tuple[str, ...]:
    """The names, or else all that are known. An unknown one ends the script."""
    known = tuple(dict.fromkeys(known))
    for name in names:
        if name not in known:
            print(f"unknown {what} '{name}'. Choose from: {', '.join(known)}", file=sys.stderr)
            sys.exit(2)
    return names or known
