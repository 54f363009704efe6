"""Bad usage exits 2 and says what would be right."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from driver import CACHEDUEL, TINY, call, patterns, race


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("", "Usage"),
        ("rn", "did you mean 'run'?"),
        ("run colision", "did you mean 'collision'?"),
        ("run zzzzzz", "Choose from: entities, particles"),
        ("run --varient naive", "did you mean '--variant'?"),
        ("run --var naive", "did you mean '--variant'?"),
        ("run collision --variant gridlist", "did you mean 'grid_list'?"),
        ("run entities --variant naive", "Choose from: pointer"),
        ("run entities collision --variant naive", "matches nothing in entities"),
        ("run manager --variant slot_map --n 10", "handles only"),
        ("run --variant naive --scenario update", "matches nothing"),
        ("run --variant naive,", "empty value"),
        ("run collision --scenario unifrom", "did you mean 'uniform'?"),
        ("run collision --scenario edge_cases", "Choose from: uniform, clustered, sparse"),
        ("run collision --baseline naive --variant sweep", "must be one of"),
        ("run particles --set activ=1", "did you mean 'active'?"),
        ("run particles --set active", "key=value"),
        ("run particles --set active=", "from 0 to 1"),
        ("run particles --set active=1.5", "from 0 to 1"),
        ("run particles --set active=nan", "from 0 to 1"),
        ("run --set heap=old", "Choose from: fresh, aged, shuffled"),
        ("run collision --set radius=0", "from 1e-06"),
        ("run --n 0", "from 1 to"),
        ("run --n -5", "from 1 to"),
        ("run --n 1e18", "from 1 to"),
        ("run --n 1.5", "whole number"),
        ("run --n", "needs a value"),
        ("run --n --resume", "needs a value"),
        ("run --seed x", "whole number"),
        ("run --seed 1 --seed 2", "given twice"),
        ("run --preset fast", "Choose from: quick, full"),
        ("run --isa sse", "Choose from: portable"),
        ("run --cpu 99999", "Choose from:"),
        ("run --frame-limit 5", "500ms"),
        ("run --caches L1=big", "L1=48K/12"),
        ("run --caches L2=1M,L1=32K", "from the smallest up"),
        ("run --resume=yes", "takes no value"),
        ("run --resume", "no run to resume"),
        ("run entities --trace x", "takes no trace"),
        ("run --trace x --n 5", "decides the size"),
        ("run --trace x --scenario sparse", "takes the place"),
        ("run --trace x --set moving=0", "no effect"),
        ("run --trace absent.csv", "No such file"),
        ("check -o x", "unknown option"),
        ("list nothing", "unknown pattern"),
        ("doctor x", "only options"),
        ("replay collision", "--trace FILE"),
        ("report x.json", "-o DIR"),
        ("run particles --crossover activ", "did you mean 'active'?"),
        ("run particles --crossover heap", "is a choice"),
        ("run particles pool --crossover active", "pool has no parameter active"),
        ("run pool --crossover lifetime", "add --set lifetime=LOW,HIGH"),
        ("run pool --crossover n --n 5", "needs a range"),
        ("run --budget 2", "such as 2ms"),
        ("run --budget 0fps", "60fps"),
        ("run --budget 2,5ms", "such as 2ms"),
        ("run --n 100,000", "write --n 100000"),
        ("report x.json -o x --budget 0ms", "such as 2ms"),
        ("compare x.json", "OLD and NEW"),
        ("compare x.json y.json --fail-on-regression ten", "percentage"),
        ("export x.json --format csv --budget 2ms", "markdown"),
        ("new pool", "or a pattern, and a name"),
        ("new pool my-pool", "C identifier"),
        ("new pool dense", "already"),
        ("run --add absent.c", "no such file"),
        ("run --cflags -O1", "needs --add"),
        ("run --columns x=1", "needs --trace"),
        ("run --one-recording", "needs --trace"),
        ("run --trace - --decimal dot", "point or comma"),
        ("run --trace - --columns w=1", "frame, id, x, y or z"),
        ("run history --set frame_ms=9", "It has an effect in: --trace"),
        ("export x.json", "--format"),
        ("export x.json --format cvs", "Choose from: csv, markdown, gbench"),
    ],
)
def test_bad_usage(command, advice):
    done = call(*shlex.split(command), status=2)
    assert advice in done.stderr
    assert not done.stdout
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "new",
        "check",
        "run",
        "analyze",
        "probe",
        "replay",
        "doctor",
        "report",
        "compare",
        "export",
    ],
)
def test_help(command):
    assert f"  {command} " in call("--help").stdout
    assert call(command, "--help").stdout.startswith(f"Usage: cacheduel {command} ")


def test_the_list_for_people_has_all_that_the_one_for_programs_has():
    text = call("list").stdout
    for pattern in patterns().values():
        for section in ("variants", "scenarios", "parameters"):
            assert all(f"    {item['name']} " in text for item in pattern[section])


def test_a_full_standard_output_exits_1():
    with Path("/dev/full").open("w") as full:
        assert subprocess.run([CACHEDUEL, "list"], stdout=full, check=False).returncode == 1


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--n 1,500", "--n 1500"),
        ("--n 100,000", "--n 100000"),
        ("--set n=12,345,678", "--n 12345678"),
        ("--n 10.000", "--n 10000"),
        ("--n 5,10.000", "--n 10000"),
        ("--n 65,536", "--n 65536"),
        ("--n 1,048,576", "--n 1048576"),
        ("--n 250,100", "--n 250100"),
        ("--n 1,500,2,500", "--n 1500"),
        ("--n 1M,500,000", "--n 500000"),
        ("--set lifetime=1,200", "--set lifetime=1200"),
    ],
)
def test_what_may_be_thousands_is_refused(typed, meant):
    assert re.search(f"write {meant}\\s", call("run", "pool", *typed.split(), status=2).stderr)


@pytest.mark.parametrize(
    ("typed", "name", "values"),
    [
        ("--n 100,200,300", "n", [100, 200, 300]),
        ("--n 50,100", "n", [50, 100]),
        ("--n 10,100,1000", "n", [10, 100, 1000]),
        ("--n 1k,500,100", "n", [100, 500, 1000]),
        ("--n 1 --n 500", "n", [1, 500]),
        ("--n 1.500k", "n", [1500]),
        ("--n 9 --set lifetime=2 --set lifetime=200", "lifetime", [2, 200]),
        ("--n 9 --set occupancy=1.000", "occupancy", [1]),
    ],
)
def test_what_is_plainly_a_list_is_raced(typed, name, values):
    duels = race("pool", "--variant", "dense", *typed.split())[1]["duels"]
    assert sorted(duel["params"][name] for duel in duels) == values


def test_a_number_that_is_out_of_range_cannot_have_been_meant():
    typed = ("hotcold", "--variant", "fat", "--n", "9", "--set", "cold_bytes=48,256")
    assert [duel["params"]["cold_bytes"] for duel in race(*typed)[1]["duels"]] == [48, 256]


def test_a_time_may_be_two_arguments():
    assert race("--budget", "2", "ms", *TINY)[1]["budget_ns"] == 2e6
