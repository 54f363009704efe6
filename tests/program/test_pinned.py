"""What the commands make of the sample results files changes only on purpose.

To pin today's outputs: python3 test_pinned.py
"""

import hashlib
import json
import tempfile
from pathlib import Path

import pytest
from driver import DATA, call, patterns, read

SAMPLES = sorted(DATA.glob("v*/*.json"))
PINNED = DATA / "pinned"


def report_input(*names, cwd):
    """What Python would be given, with numbers rounded so that compilers agree."""
    with tempfile.TemporaryDirectory() as folder:
        python = Path(folder, "python")
        python.write_text("#!/bin/sh\ncat\n")
        python.chmod(0o755)
        env = {"CACHEDUEL_PYTHON": str(python)}
        text = call("report", *names, "-o", "unused", env=env, cwd=cwd).stdout
    return json.dumps(json.loads(text, parse_float=lambda it: f"{float(it):.6g}"), sort_keys=True)


def outputs_of(sample):
    """The text that people read, and a digest of the rest."""

    def run(*arguments):
        return call(*arguments, sample.name, cwd=sample.parent).stdout

    is_profile = sample.stem.startswith("profile")
    formats = ("csv", "callgrind" if is_profile else "gbench")
    digested = {form: run("export", "--format", form) for form in formats}
    digested["report"] = report_input(sample.name, sample.name, cwd=sample.parent)
    digests = (
        f"{it}: {hashlib.sha256(text.encode()).hexdigest()}\n" for it, text in digested.items()
    )
    texts = run("summary"), run("export", "--format", "markdown"), run("compare", sample.name)
    return "\n=====\n".join((*texts, "".join(digests)))


def pin_of(sample):
    return PINNED / f"{sample.parent.name}-{sample.stem}.txt"


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda it: it.stem)
def test_the_outputs_are_as_pinned(sample):
    raced = {entry["variant"] for duel in read(sample)["duels"] for entry in duel["entries"]}
    absent = {v["name"] for it in patterns().values() for v in it["variants"] if v["missing"]}
    if raced & absent:
        pytest.skip("an old file's peers are described by this build, which lacks them")
    assert outputs_of(sample) == pin_of(sample).read_text(encoding="utf-8")


if __name__ == "__main__":
    for it in SAMPLES:
        pin_of(it).write_text(outputs_of(it), encoding="utf-8")
