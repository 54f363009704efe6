"""What the other commands make of a profile."""

import csv
import io
import os
import pty
import random
import re
import shutil
import subprocess
import termios
from pathlib import Path

import pytest
from driver import CACHEDUEL, DATA, SAMPLE, call, read, write
from profiling import ANY_COMPILER, CACHES, built, compile_with, profile
from skirmish import HEAVY_FRAME, LONG_NAME, profiled


def test_summary_prints_it_again():
    _, said = profile(built("walks.c"), "watched", 2)
    again = call("summary", "p.json").stdout
    assert "1. Unit has " in again
    assert again in said


def summary_of(results):
    return call("summary", write(results)).stdout


def table_in(said, label):
    """The first with that heading, as lists of cells by the labels of its rows."""
    lines = re.search(rf"(?ms)^  {label}  .*?\n\n", said)[0].rstrip().splitlines()
    rows = (re.split(r"(?<=\S) {3,}", it[2:]) for it in lines)
    return {row[0]: row[1:] for row in rows}


def test_the_summary_opens_with_the_time_and_the_types():
    said = summary_of(read(profiled("before")))
    assert said.splitlines()[1].startswith("A frame takes ")
    assert re.search(r"(?m)^  (\w+) +cost", said)[1] == "type"


def test_on_a_terminal_only_tables_are_wider_than_the_screen():
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 50))
    command = [CACHEDUEL, "summary", profiled("before")]
    with subprocess.Popen(command, stdout=theirs, env={**os.environ, "NO_COLOR": "1"}):
        os.close(theirs)
        said = call(program="cat", stdin=ours, status=1).stdout  # a closed terminal is an error
    os.close(ours)
    prose = [it for it in said.splitlines() if not it.startswith("  ")]
    assert len(prose) > 25
    assert max(map(len, prose)) <= 50


def test_a_subclass_is_under_its_base_and_does_not_repeat_its_finding():
    results = read(profiled("before"))
    for row in results["profile"]["types"] + results["profile"]["allocations"]:
        for part in row, *row.get("uses", []):
            if {row["name"], row.get("type")} & {"Shape", "Circle", "Box"}:
                part["misses"] = [4 * it for it in part["misses"]]
    said = summary_of(results)
    labels = list(table_in(said, "type"))
    assert sorted(labels[labels.index("Shape") + 1 :][:2]) == [
        "  of which Box",
        "  of which Circle",
    ]
    headlines = " ".join(re.findall(r"(?m)^\d\. .*", said))
    assert "Shape has 128 bytes" in headlines
    assert not re.search("(?i)circle|box", headlines)


def test_time_has_a_column_only_if_it_was_sampled():
    results = read(profiled("before"))
    for row in results["profile"]["functions"]:
        row["time_share"] = None
    assert "time" not in table_in(summary_of(results), "function")["function"]
    for row in results["profile"]["functions"]:
        row["time_share"] = 0.6 if row["name"] == "chore_1" else 0
    said = summary_of(results)
    functions = table_in(said, "function")
    assert [functions[it][1] for it in ("function", "chore_1", "grow")] == ["time", "60%", "0%"]
    assert "the other columns are simulated" in said


def test_the_call_tree_adds_up_the_lines_of_a_function_and_leaves_out_small_ones():
    results = read(profiled("before"))
    said = summary_of(results)
    calls = table_in(said, "function, with all that it calls")
    lines = [it["misses"][0] for it in results["profile"]["calls"] if it["function"] == "grow"]
    assert len(lines) == 2
    assert calls["  grow"][1] == f"{sum(lines):,.0f}"
    assert calls["main"][0] == "100%"
    assert not any("chore" in it for it in calls)
    worst = said[said.index(f"Frame {HEAVY_FRAME} alone") :]
    assert table_in(worst, "function, with all that it calls")["main > load_level"][1] == "150,000"


def test_files_of_one_name_are_told_apart_and_markdown_has_whole_names():
    markdown = call("export", profiled("before"), "--format", "markdown").stdout
    for label in LONG_NAME, "tick (ai/update.cpp)", "physics/update.cpp:4, tick":
        assert f"| {label} |" in markdown


def test_threads_that_share_a_line_are_named():
    profile(built("threads.c"), "false")
    results = read("p.json")
    results["profile"]["thread_names"] = ["threads", "audio", "threads"]
    said = summary_of(results)
    assert re.search(r" 1 \(audio\) +writes", said)
    assert "Threads 1 (audio) and 2 take" in said


def test_compare_lists_types_and_pairs_functions_by_their_files():
    after = read(profiled("after"))
    done = call("compare", profiled("before"), profiled("after"))
    assert "type Unit: L1 misses went from 8,000 to 2,000 (-75%)" in done.stdout
    assert re.search(r"tick \(ai/update.cpp\): L1 misses went from 1,00. to 3,00.", done.stdout)
    assert re.search("measured time of a frame .* noisy.*cacheduel race", done.stdout)
    assert "different frames" not in done.stderr

    after["profile"]["windows"] = [{"first": 1, "last": 10}, {"first": 21, "last": 30}]
    functions = after["profile"]["functions"]
    functions[:] = [it for it in functions if it["file"] != "ai/update.cpp"]
    done = call("compare", profiled("before"), write(after))
    assert re.search(r"tick \(ai/update.cpp\): L1 misses went from 1,00. to 0 ", done.stdout)
    assert "frames 1 to 20, and the second of frames 1 to 10 and 21 to 30" in done.stderr


def starter_named_in(said):
    return re.search(r"cacheduel layout (\S+) --n", said)[1]


def test_a_starter_is_never_overwritten_and_a_stale_one_is_never_advised():
    Path("out").mkdir()
    Path("out/unit_layout.c").write_text("mine")
    for _ in range(2):
        _, said = profile(built("walks.c"), "watched", 2, output="out/p.json")
        assert starter_named_in(said) == "out/unit_layout_2.c"
    assert Path("out/unit_layout.c").read_text() == "mine"
    assert "health" in Path("out/unit_layout_2.c").read_text()


def test_a_starter_stays_out_of_the_games_build():
    said = call("profile", *CACHES, built("walks.c"), "watched", 2).stderr
    assert starter_named_in(said) == "results/local/unit_layout.c"
    assert [it.name for it in Path().iterdir()] == ["results"]
    Path("main.c").write_text("int found, turn; int main(void) { return found + turn; }")
    compile_with(ANY_COMPILER, "-Wall", "-Wpedantic", "-Werror", "main.c", starter_named_in(said))


def test_compare_gates_on_the_program_and_its_zones():
    def gate(old, new, *flags, status):
        return call("compare", old, new, "--fail-on-misses", 5, *flags, status=status)

    for walk in ("rows", "columns", "zones"):
        profile(built("walks.c"), walk, 2, output=walk)
    assert "are the same" in gate("rows", "rows", status=0).stdout
    assert "(-94%)" in gate("columns", "rows", status=0).stdout
    said = gate("rows", "columns", status=1).stdout
    assert re.search(r"the whole program: L1 misses .*\(\+1500%\)  REGRESSION", said)
    assert "function add_up: L1 misses" in said
    gate("zones", "rows", status=0)
    assert "zone outer: only in OLD" in gate("zones", "rows", "--fail-on-vanished", status=1).stdout

    grown = read("zones")
    grown["profile"]["zones"][-2]["misses"][0] *= 1.2
    assert "zone " in gate("zones", write(grown), status=1).stdout
    profile(built("walks.c"), "crash", 9, output="crash", status=139)
    assert "SIGSEGV (Segmentation fault).  REGRESSION" in gate("rows", "crash", status=1).stdout
    profile(built("walks.c"), "rows", 2, options=("--caches", "L1=16K"), output="small")
    assert "different caches" in gate("rows", "small", status=2).stderr
    gate("rows", SAMPLE, status=2)


def test_compare_notices_sharing_among_many_other_misses():
    profile(built("walks.c"), "zones", 2)
    shared = read("p.json")
    shared["profile"]["zones"][0]["coherence_misses"] = 100
    said = call("compare", "p.json", write(shared), "--fail-on-misses", 5, status=1).stdout
    assert "misses from sharing between threads went from 0 to 100  REGRESSION" in said
    assert "a profile of walks" in said
    assert "from 100 to 0" in call("compare", "edited.json", "p.json", "--fail-on-misses", 5).stdout
    done = call("compare", "p.json", "p.json", "--fail-on-regression", 5, status=2)
    assert "use --fail-on-misses" in done.stderr


def test_exports():
    found, _ = profile(built("walks.c"), "zones", 2)
    rows = list(csv.DictReader(io.StringIO(call("export", "p.json", "--format", "csv").stdout)))
    for by in ("function", "zone", "line", "allocation"):
        misses = sum(float(it["simulated_L1_misses"]) for it in rows if it["by"] == by)
        assert misses == pytest.approx(found["levels"][0]["misses"])
    assert {"'=inner <b>", "Unit.health"} <= {it["name"] for it in rows}
    assert "| =inner &lt;b\\> |" in call("export", "p.json", "--format", "markdown").stdout
    assert "is for timings" in call("export", "p.json", "--format", "gbench", status=2).stderr
    assert "is for a profile" in call("export", SAMPLE, "--format", "callgrind", status=2).stderr


@pytest.mark.skipif(not shutil.which("callgrind_annotate"), reason="no callgrind_annotate")
def test_callgrinds_own_reader_takes_the_export():
    profile(built("walks.c"), "columns", 2)
    Path("callgrind.out").write_text(call("export", "p.json", "--format", "callgrind").stdout)
    done = call("--show=L1miss", "--auto=no", "callgrind.out", program="callgrind_annotate")
    assert re.search(r"524,2\d\d .*walks.c:add_up", done.stdout)
    assert not done.stderr


def test_the_report_shows_findings_structs_threads_and_source():
    profile(built("walks.c"), "zones", 9)
    profile(built("threads.c"), "false", output="threads.json", options=CACHES)
    call("report", "p.json", "threads.json", SAMPLE, "-o", "out", "--source", DATA)
    page = Path("out/index.html").read_text()
    for part in ("Unit has 128 bytes", "units[i].health += 1;", "=inner &lt;b&gt;", "stats.hits"):
        assert part in page
    assert "Which data layout is fastest" in page
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r' id="([^"]+)"', page))


def damage(value, draw):
    if draw.random() < 0.04:
        return draw.choice((None, -1, 0, 1e300, 2**62, "", "\x1b[31m<i>", [], {}, [None]))
    if isinstance(value, dict):
        return {key: damage(item, draw) for key, item in value.items()}
    return [damage(it, draw) for it in value] if isinstance(value, list) else value


def test_a_damaged_profile_crashes_nothing():
    profile(built("containers.cpp"))
    profile(built("threads.c"), "false", output="threads.json")
    files = ("p.json", "threads.json", profiled("before"))
    for seed in range(30):
        results = read(files[seed % 3])
        draw = random.Random(seed)
        results["profile"] = {key: damage(it, draw) for key, it in results["profile"].items()}
        write(results)
        said = call("summary", "edited.json").stdout
        said += call("compare", "edited.json", "edited.json").stdout
        for form in ("markdown", "callgrind"):
            said += call("export", "edited.json", "--format", form).stdout
        assert "\x1b" not in said
        call("export", "edited.json", "--format", "csv")
        if seed < 6:
            call("report", files[seed % 3], "edited.json", "-o", "out")
