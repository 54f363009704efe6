"""Runs the Windows build of cacheduel, which WINDOWS_CACHEDUEL names."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
UNDER_WINE = sys.platform != "win32"
WINE = ("wine",) if UNDER_WINE else ()
CACHEDUEL = (*WINE, os.environ["WINDOWS_CACHEDUEL"])
ON_LINUX = (os.environ.get("LINUX_CACHEDUEL"),)
CACHES = ("--caches", "L1=32K/8/64,L2=1M/16/64,L3=8M/16/64")
SCHEMA = json.loads((ROOT / "docs/results.schema.json").read_text(encoding="utf-8"))

beside_linux = pytest.mark.skipif(not ON_LINUX[0], reason="no build for Linux to compare with")


def in_windows(path):
    """With backslashes."""
    return ("Z:" if UNDER_WINE else "") + str(Path(path).resolve()).replace("/", "\\")


def call(*arguments, program=CACHEDUEL, status=0, **options):
    done = subprocess.run(
        [*program, *map(str, arguments)], capture_output=True, timeout=600, **options
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == status, done.stdout + done.stderr
    return done


def read(path):
    results = json.loads(Path(path).read_bytes())
    jsonschema.validate(results, SCHEMA)
    return results


def results_of(command, *arguments, **options):
    Path("results.json").unlink(missing_ok=True)
    call(command, "-o", "results.json", *arguments, **options)
    return read("results.json")


def files_in(folder="."):
    return sorted(it.name for it in Path(folder).iterdir())


def entries(results):
    return {entry["label"]: entry for entry in results["duels"][0]["entries"]}
