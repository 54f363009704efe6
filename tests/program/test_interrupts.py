"""Ctrl-C, kill and --resume."""

import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from driver import (
    CACHEDUEL,
    DATA,
    PLANTED,
    TINY,
    call,
    edited_starter,
    entries,
    race,
    read,
    wait_until,
    write,
)

SELECTORS = ("particles", "--n", "10,20,30,40,50,60", "--variant", "bitset,flag_skip")


def start(program, *selectors):
    return subprocess.Popen(
        [program, "run", *selectors, "-o", "results.json"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def living_members(group):
    members = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, member_of = path.read_text().rpartition(")")[2].split()[:3]
        except (OSError, ValueError):
            continue
        if int(member_of) == group and state != "Z":
            members.append(int(path.parent.name))
    return members


@pytest.mark.parametrize(
    ("stop", "selectors_again"), [(signal.SIGINT, ()), (signal.SIGTERM, SELECTORS)]
)
def test_an_interrupted_run_is_valid_and_resume_finishes_it(stop, selectors_again):
    process = start(CACHEDUEL, *SELECTORS)
    wait_until(lambda: Path("results.json").exists() and read("results.json")["duels"])
    os.killpg(process.pid, stop)
    _, errors = process.communicate()
    assert process.returncode == 130
    assert "--resume -o results.json" in errors
    assert not living_members(process.pid)
    part = read("results.json")
    assert not part["complete"]

    whole = race(*selectors_again, "--resume")[1]
    assert whole["complete"]
    assert [duel["params"]["n"] for duel in whole["duels"]] == [10, 20, 30, 40, 50, 60]
    assert whole["duels"][: len(part["duels"])] == part["duels"]
    assert all(entry["status"] == "ok" for duel in whole["duels"] for entry in duel["entries"])
    assert race("--resume")[1] == whole


def test_kill_9_at_any_moment_loses_at_most_the_duel_in_flight():
    moments, kept = random.Random(1), []
    for _ in range(12):
        process = start(CACHEDUEL, *SELECTORS, "--resume")
        time.sleep(moments.uniform(0, 0.8))
        os.killpg(process.pid, signal.SIGKILL)
        begun = process.communicate()[1].count("] particles")
        duels = read("results.json")["duels"] if Path("results.json").exists() else []
        assert duels[: len(kept)] == kept
        assert len(duels) >= len(kept) + begun - 1
        kept = duels
    whole = race(*SELECTORS, "--resume")[1]
    assert whole["complete"]
    assert whole["duels"][: len(kept)] == kept
    assert [duel["params"]["n"] for duel in whole["duels"]] == [10, 20, 30, 40, 50, 60]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_hung_variant_does_not_outlive_the_run(stop):
    process = start(PLANTED, "collision", "--n", "50", "--variant", "spins")
    wait_until(lambda: len(living_members(process.pid)) > 1)
    time.sleep(0.5)
    process.send_signal(stop)
    process.communicate()
    wait_until(lambda: not living_members(process.pid))
    assert read("results.json")["duels"] == []


@pytest.mark.parametrize(
    ("section", "key", "complaint"),
    [("machine", "cpu", "another machine"), ("build", "digest", "another build")],
)
def test_resume_refuses_foreign_results(section, key, complaint):
    results = race(*TINY)[1]
    results[section][key] = "other"
    assert complaint in call("run", "--resume", "-o", write(results), status=2).stderr
    assert read("edited.json") == results


def test_resume_refuses_another_selection_or_trace():
    Path("moves.csv").write_text("0,1,0,0\n")
    race("collision", "--trace", "moves.csv", "--variant", "naive")
    assert "give --trace again" in race("--resume", status=2)[0].stderr
    race("--resume", "--trace", "moves.csv")
    assert "another selection" in race("--resume", *TINY, status=2)[0].stderr
    Path("moves.csv").write_text("0,1,0,1\n")
    assert "another selection" in race("--resume", "--trace", "moves.csv", status=2)[0].stderr


def killed_while(marker, n):
    """A variant that gets SIGKILL at that size, for as long as the marker exists."""
    killing = f'if (count == {n} && access("{marker}", F_OK) == 0) {{ raise(SIGKILL); }}\n'
    includes = "#include <signal.h>\n#include <unistd.h>\n"
    Path(marker).touch()
    path = Path(edited_starter("particles", "mine"))
    text, count = re.subn(
        r"(static void \*create\(.*?\{\n)", rf"\1{killing}", path.read_text(), flags=re.S
    )
    assert count == 1
    path.write_text(includes + text)
    return path


@pytest.mark.parametrize("command", ["run", "analyze"])
def test_a_killed_process_is_no_crash_and_resume_plays_its_duel_again(command):
    added = ("--add", killed_while("killing", 20), "-o", "results.json")
    selectors = ("--n", "10,20,30", "--variant", "mine,bitset", "--caches", "L1=32K,L2=256K")
    done = call(command, *selectors, *added, status=1)
    assert f"again: cacheduel {command} --add mine.c --resume -o results.json" in done.stderr
    part = read("results.json")
    assert not part["complete"]
    assert [entries(duel)["mine"]["reason_kind"] for duel in part["duels"]] == [
        None,
        "killed",
        None,
    ]
    assert "crashed" not in done.stdout

    Path("killing").unlink()
    call(command, "--resume", *added)
    whole = read("results.json")
    assert whole["complete"]
    assert [entries(duel)["mine"]["status"] for duel in whole["duels"]] == ["ok"] * 3
    assert whole["duels"][::2] == part["duels"][::2]
    if command == "run":
        gated = call("compare", "results.json", write(part), "--fail-on-regression", "1e6")
        assert "killed from outside" in gated.stdout


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one CPU draws without workers")
@pytest.mark.parametrize(
    ("whom", "stop", "status"),
    [
        ("worker", signal.SIGKILL, 1),
        ("parent", signal.SIGTERM, 130),
        ("parent", signal.SIGKILL, -signal.SIGKILL),
        ("all", signal.SIGTERM, 130),
        ("all", signal.SIGINT, 130),
    ],
)
def test_a_report_that_is_stopped_ends_quietly_with_all_its_workers(whom, stop, status):
    command = [CACHEDUEL, "report", DATA / "v1" / "generated.json", "-o", "report"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    wait_until(lambda: Path("report/charts").exists() and len(living_members(process.pid)) > 2)
    worker = max(set(living_members(process.pid)) - {process.pid})
    os.kill({"worker": worker, "parent": process.pid, "all": -process.pid}[whom], stop)
    errors = process.communicate(timeout=120)[1]
    assert process.returncode == status
    assert "Traceback" not in errors
    assert ("was killed" in errors) == (whom == "worker")
    wait_until(lambda: not living_members(process.pid))
    assert not Path("report/index.html").exists()
