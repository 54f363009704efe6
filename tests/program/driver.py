"""Runs the built programs as a user would."""

import json
import os
import subprocess
import time
from pathlib import Path

import jsonschema
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CACHEDUEL_BUILD", ROOT / "build"))
CACHEDUEL = BUILD / "cacheduel"
PLANTED = BUILD / "tests" / "cacheduel-planted"
DATA = ROOT / "tests" / "data"
SAMPLE = DATA / "v1" / "plain.json"
SCHEMA = json.loads((ROOT / "docs" / "results.schema.json").read_text())
TINY = ("particles", "--n", "100", "--variant", "bitset")
# For a user's code that crashes on purpose.
CRASHES_QUIETLY = {"ASAN_OPTIONS": "handle_segv=0"}

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)


def call(*arguments, status=0, program=CACHEDUEL, under=(), env=None, **options):
    done = subprocess.run(
        [*map(str, under), program, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        check=False,
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert not any(sign in done.stderr for sign in ("Traceback", "Sanitizer", "runtime error"))
    return done


def wait_until(condition):
    """Returns what the condition gave."""
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def _refuse(constant):
    raise AssertionError(f"{constant} is not JSON")


def read(path):
    results = json.loads(Path(path).read_bytes().decode(), parse_constant=_refuse)
    jsonschema.validate(results, SCHEMA)
    return results


def race(*selectors, **options):
    """Returns the process and its results."""
    done = call("run", *selectors, "-o", "results.json", **options)
    return done, read("results.json")


def entries(duel):
    return {entry["label"]: entry for entry in duel["entries"]}


def patterns():
    return {p["name"]: p for p in json.loads(call("list", "--json").stdout)["patterns"]}


def own_variants(pattern):
    return [v["name"] for v in patterns()[pattern]["variants"] if v["kind"] != "peer"]


def is_sanitized():
    return json.loads(call("doctor", "--json").stdout)["build"]["sanitizer"] is not None


def write(results, name="edited.json"):
    Path(name).write_text(json.dumps(results))
    return name


def edited_starter(pattern, name, *edits, path=None):
    """Writes what `new` does, with each (old, new) replaced, and returns its path."""
    call("new", pattern, name)
    text = Path(f"{name}.c").read_text()
    for old, new in edits:
        assert old in text, old
        text = text.replace(old, new)
    Path(f"{name}.c").unlink()
    Path(path or f"{name}.c").parent.mkdir(exist_ok=True)
    Path(path or f"{name}.c").write_text(text)
    return path or f"{name}.c"


def duel_file(text, name="mine.c"):
    """Writes a duel, after the headers that it is likely to need, and returns its path."""
    headers = ("cacheduel/duel.h", "float.h", "math.h", "stdlib.h")
    Path(name).write_text("".join(f"#include <{header}>\n" for header in headers) + text)
    return name


def checked(*selectors, status=0, **options):
    """What `check` says of each variant."""
    lines = call("check", *selectors, status=status, **options).stdout.splitlines()
    return dict(line.split(maxsplit=1) for line in lines if line.startswith("  "))
