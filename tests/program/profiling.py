"""Builds programs with `cacheduel cc`, and profiles them."""

import shutil
import tempfile
from functools import cache
from pathlib import Path

import pytest
from driver import DATA, call, read

CACHES = ("--caches", "L1=32K/8/64,L2=512K/8/64,L3=8M/16/64")
COMPILERS = [
    pytest.param(it, marks=pytest.mark.skipif(not shutil.which(it), reason=f"no {it}"))
    for it in ("gcc", "clang")
]
CPP_OF = {"gcc": "g++", "clang": "clang++"}
ANY_COMPILER = "gcc" if shutil.which("gcc") else "clang"

_programs = tempfile.TemporaryDirectory()


def compile_with(compiler, *arguments, cpp=False, **options):
    command = ("c++", f"--compiler={CPP_OF[compiler]}") if cpp else ("cc", f"--compiler={compiler}")
    return call(*command, *arguments, **options)


@cache
def built(name, compiler=ANY_COMPILER, level="-O2"):
    """One of tests/data/profile."""
    program = Path(_programs.name, compiler + level, name.split(".")[0])
    program.parent.mkdir(exist_ok=True)
    flags = (level, "-pthread", "-Wall", "-Wextra", "-Werror", "-o", program)
    standard = ("-std=c++17",) * name.endswith("pp")
    compile_with(compiler, DATA / "profile" / name, *standard, *flags, cpp=name.endswith("pp"))
    return program


def profile(*command, options=CACHES, output="p.json", **how):
    """The profile, and what was said of it."""
    done = call("profile", *options, "-o", output, "--", *command, **how)
    return read(output)["profile"], done.stderr


def by_name(rows):
    return {row["name"]: row for row in rows}


def line_of(name, mark):
    """The number of the line that ends in that comment."""
    lines = (DATA / "profile" / name).read_text().splitlines()
    (number,) = (i for i, it in enumerate(lines, 1) if it.endswith((f"/* {mark} */", f"// {mark}")))
    return number
