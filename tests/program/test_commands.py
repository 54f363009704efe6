"""`race` and `try`. Verdicts are tested on printed figures, which need no clock."""

import csv
import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest
from driver import BUILD, CACHEDUEL, call, entries, read, seeded, wait_until
from hypothesis import given
from hypothesis import strategies as st

BY_FIGURE = ("--figure", "frame {us} us")
QUICKLY = ("--time", "1ms")
# Prints a number that is new in every run.
TICK = "$(echo x >>ticks; wc -l <ticks)"
HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage/enabled")


def race(*arguments, command="race", **options):
    done = call(command, "-o", "race.json", *QUICKLY, *arguments, **options)
    (duel,) = read("race.json")["duels"]
    return done, duel


def rival_of(baseline, rival, *arguments, status=0):
    done, duel = race("--name", "old", "--name", "new", *arguments, baseline, rival, status=status)
    return done, entries(duel)["new"]


def frame(time, check=7):
    return f"echo 'frame {time} us (check {check})'"


def build(source, name="game", *flags):
    Path(f"{name}.c").write_text(source)
    done = subprocess.run(
        ["cc", "-O1", f"{name}.c", "-o", name, *flags], check="-static" not in flags
    )
    if done.returncode != 0:
        pytest.skip("no static C library")
    return f"./{name}"


def is_alive(process):
    return Path(f"/proc/{process}").exists()


def test_the_faster_command_wins_and_its_costs_are_measured():
    done, duel = race("--name", "old", "--name", "new", *BY_FIGURE, frame(3000), frame(1000))
    assert (duel["winner"], duel["baseline"], duel["clock"]) == ("new", "old", "figure")
    new = entries(duel)["new"]
    assert (new["ns_per_frame"], new["speedup"]["estimate"]) == (1e6, 3)
    assert not new["unverified"]
    assert new["counters"]["page_faults"] > 0
    assert all(it["wall_ns"][0] > 0 and it["figure_ns"] == [1e6] for it in new["samples"])
    assert all(value is not None or new["unmeasured"][it] for it, value in new["counters"].items())
    assert "new wins, 3.00×" in done.stdout
    assert "frame * (check 7)" in done.stderr


def test_equal_commands_tie_and_may_share_a_status_that_is_not_zero():
    done, duel = race(*BY_FIGURE, *[frame(1000) + "; echo no level >&2; exit 255"] * 2)
    assert re.search("status 255.*no level", done.stderr)
    assert (duel["outcome"], duel["commands"]["exit_status"]) == ("tie", 255)
    assert list(entries(duel)) == ["echo", "echo#2"]


def test_memory_and_cpu_time_include_child_processes_and_not_cacheduel():
    game = build(
        "#include <stdlib.h>\n#include <string.h>\n#include <time.h>\nchar *volatile kept;\n"
        "int main(void) { memset(kept = malloc(1 << 26), 1, 1 << 26);\n"
        "while (clock() < CLOCKS_PER_SEC / 20) {} }"
    )
    _, duel = race("echo 1", f"{game} && echo 1")
    small, large = duel["entries"]
    assert small["peak_bytes"] < large["peak_bytes"] / 2
    assert 64 << 20 <= large["peak_bytes"] < 80 << 20
    assert all(it["cpu_ns"][0] >= 5e7 for it in large["samples"])


@pytest.mark.parametrize(
    ("baseline", "rival"),
    [
        (f"echo {TICK} ticks, check 5", f"echo 9{TICK} ticks, check 5"),
        (f"printf '%5d|5' {TICK}", "printf '%5d|5' 12345"),
        ("echo took 0.0001 s, check 5", "echo took 90us, check 5"),
        (f"seq -f 'loading %g' {TICK}; echo check 5", "echo check 5"),
        (f"echo {TICK} | sed 's/^1$/a, b/; s/$/ check 5/'", "echo c d e f check 5"),
        (f"echo check 5; echo $(({TICK} > 4))", "echo check 5; echo 1"),
        (
            f"t={TICK}; for i in $t $t $t 7; do echo time $i; done; echo 5",
            "seq -f 'time %g' 4; echo 5",
        ),
        ("env | grep PADDING; echo 5", "env | grep PADDING; echo 5"),
        (f"printf '%*s\\n' {TICK} 5", "echo 5"),
    ],
    ids=[
        "word",
        "padding",
        "coarse",
        "progress",
        "length",
        "by_chance",
        "column",
        "environment",
        "blanks",
    ],
)
def test_what_varies_between_runs_of_the_baseline_is_not_compared(baseline, rival):
    _, new = rival_of(baseline, rival)
    assert (new["status"], new["unverified"]) == ("ok", False)


@pytest.mark.parametrize(
    ("baseline", "rival", "words"),
    [
        (f"echo {TICK} us, check 5", f"echo {TICK} us, check 6", "line 1 of standard output"),
        (f"echo {TICK},5", f"echo {TICK},6", "line 1"),
        (f"t={TICK}; echo $t; echo $t; echo $t; echo 5", "seq 3; echo 6", "line 4"),
        (f"echo {TICK} | sed 's/^1$/a, b/; s/$/ check 5/'", "echo c d e check 6", "line 1"),
        (f"seq -f 'loading %g' {TICK}; echo check 5", "echo check 6", "line 1"),
        ("echo simulated 60 s", "echo simulated 30 s", "line 1"),
        ("sleep 0.1; echo best lap 0.125 s", "echo best lap 0.175 s", "line 1"),
        (f"t={TICK}; seq -f p%g:$t 3; echo crc32:41", "seq -f p%g:1 3; echo crc32:42", "line 4"),
        (f"seq {TICK}; echo 41", "echo 1; echo 42", "line 2"),
        (r"printf 'a\nb'", r"printf 'a\rb'", "line 1"),
        ("echo -1.5", "echo 1.5", "line 1"),
        ("echo 'a  b'", "echo 'a b'", "line 1"),
        ("echo a; echo b", "echo b; echo a", "line 1"),
        ("echo a; echo b", "echo a", "line 2"),
        ("echo a", "echo a; echo b", "line 2"),
        (r"printf 'a\0b'", r"printf 'a\0c'", "line 1"),
        (r"printf '\0 1us'", r"printf '\0 2us'", "line 1"),
        ("echo a >&2", "echo b >&2", "line 1 of standard error"),
        ("echo a", "echo a; exit 3", "status 3, and old with 0"),
        ("echo 0", f"echo $(({TICK} == 3))", "line 1"),
    ],
)
def test_a_command_that_differs_fails_with_the_first_difference(baseline, rival, words):
    _, new = rival_of(baseline, rival, status=1)
    assert (new["status"], new["reason_kind"], new["samples"]) == ("failed", "wrong", [])
    assert words in new["reason"]


@seeded
@given(st.lists(st.text("ab 1.,", max_size=6), min_size=1, max_size=4), st.data())
def test_a_changed_checksum_is_found_wherever_the_timing_stands(words, data):
    lines = [*words, "$t", "sum=%d"]
    lines = data.draw(st.permutations(lines))
    text = data.draw(st.sampled_from([" ", "\n", "|"])).join(lines)
    script = f't={TICK}; echo "{text}"'
    done = call("race", *QUICKLY, "-o", "-", script % 41, script % 41, script % 42, status=1)
    found = json.loads(done.stdout)["duels"][0]["entries"]
    assert [it["status"] for it in found] == ["ok", "ok", "failed"]


def test_no_line_goes_unchecked_for_being_near_one_that_varies():
    script = f"echo {TICK} ticks; seq -f '%g items' 101 130"
    rivals = [f"({script}) | sed s/^{it}/999/" for it in range(101, 131)]
    _, duel = race(script, *rivals, status=1)
    assert [it["status"] for it in duel["entries"]] == ["ok"] + ["failed"] * 30
    assert duel["commands"]["varying_lines"] == 1


def test_each_run_reads_a_redirected_standard_input_from_its_start():
    Path("input").write_text("moves\n")
    with Path("input").open() as file:
        race("cat", "echo moves", stdin=file)
    assert "pipe" in race("cat", "cat", input="moves")[0].stderr


def test_the_terminal_shows_both_lines_and_ignore_leaves_them_out():
    commands = ("echo build one; echo 5", "echo build two; echo 5")
    done, _ = rival_of(*commands, status=1)
    assert 'it has "build two", where old has "build one"' in done.stdout
    assert rival_of(*commands, "--ignore", "build")[1]["status"] == "ok"


@pytest.mark.parametrize("command", ["true", f"echo took {TICK} ticks", "cat"])
def test_with_nothing_to_compare_the_verdict_says_unverified(command):
    done, new = rival_of(command, command)
    assert new["unverified"]
    assert "new (unverified)" in done.stdout.split("\n\n")[-2]


def test_named_files_are_compared_and_must_be_written_by_each_run():
    write = "echo {} >out.txt".format
    assert not rival_of(write(1), write(1), "--file", "out.txt")[1]["unverified"]
    assert "out.txt" in rival_of(write(1), write(2), "--file", "out.txt", status=1)[1]["reason"]
    assert "did not write" in rival_of(write(1), "true", "--file", "out.txt", status=1)[1]["reason"]
    assert Path("out.txt").read_text() == "1\n"


def test_pixels_that_spell_a_time_are_compared():
    draw = r"printf '\310\311 {}ms \312' >out.pgm".format
    assert "out.pgm" in rival_of(draw(0.1), draw(0.2), "--file", "out.pgm", status=1)[1]["reason"]


@pytest.mark.parametrize(
    ("pattern", "printed", "ns"),
    [
        ("frame: {ms}", "load: 900 ms\nframe:   2.500 ms", 2.5e6),
        ("({fps} fps)", "timed 1415 gametics (400.00 fps)", 2.5e6),
        ("{s} s a frame", "2.500e-03 s a frame", 2.5e6),
        ("^time: {ms}", "load time: 900\ntime: 2.500", 2.5e6),
        ("frame: {ms}", "keyframe: 12\nframe: 2.500", 2.5e6),
        ("t={ns},", "t=1000,5\nt=3000,5", 2000),
    ],
)
def test_a_figure_is_read_as_programs_print_it(pattern, printed, ns):
    _, new = rival_of(*[f"echo '{printed}'"] * 2, "--figure", pattern)
    assert new["ns_per_frame"] == pytest.approx(ns)


@pytest.mark.parametrize("printed", ["12,500 us", "0 us", "no figure", "load 900 us, frame 500 us"])
def test_a_figure_that_cannot_be_read_fails_its_command(printed):
    _, new = rival_of("echo 1000 us", f"echo {printed}", "--figure", "{us} us", status=1)
    assert new["reason_kind"] == "error"


def test_rounding_of_a_figure_makes_no_winner():
    assert "too few digits" in rival_of(frame(3), frame(2), *BY_FIGURE, status=1)[1]["reason"]
    slow_at_first = f"echo frame $(({TICK} == 1 ? 3 : 1)) us"
    assert "digits" in rival_of("echo frame 1 us", slow_at_first, *BY_FIGURE, status=1)[1]["reason"]
    assert race(*BY_FIGURE, frame(2), frame(9))[1]["winner"] == "echo"


@pytest.mark.parametrize(
    ("command", "kind", "words"),
    [
        ("./absent", "error", "could not run"),
        ("cat <absent", "error", "could not run"),
        ("kill -SEGV $$", "crashed", "SIGSEGV"),
        ("sh -c 'kill -ABRT $$'; exit $?", "crashed", "SIGABRT"),
        ("sleep 1000", "hung", "--timeout"),
        ("yes", "hung", "printed over"),
    ],
)
def test_a_command_that_does_not_end_well_has_a_clear_outcome(command, kind, words):
    timeout = ("--timeout", "2s" if "sleep" in command else "60s")
    _, new = rival_of("echo 1", command, *timeout, status=1)
    assert (new["reason_kind"], words in new["reason"]) == (kind, True)
    _, duel = race(command, command, *timeout, status=1)
    assert [it["status"] for it in duel["entries"]] == ["failed", "skipped"]


def test_a_command_that_reads_the_terminal_fails_at_once():
    process, terminal = pty.fork()
    if process == 0:
        os.execv(CACHEDUEL, ["cacheduel", "race", "-o", "r.json", "head -1 /dev/tty", "true"])
    assert os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]) == 1
    os.close(terminal)
    assert "terminal" in read("r.json")["duels"][0]["entries"][0]["reason"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_keeps_the_rounds_and_leaves_no_process(stop):
    stubborn = "trap '' INT TERM; setsid sh -c 'echo $$ >stray; exec sleep 999' & sleep 999"
    rival = f"{frame(1000)}; if [ {TICK} -gt 5 ]; then {stubborn}; fi"
    arguments = [CACHEDUEL, "race", "-o", "r.json", *BY_FIGURE, frame(1000), rival]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
        stray = int(wait_until(lambda: Path("stray").exists() and Path("stray").read_text()))
        process.send_signal(stop)
    if stop == signal.SIGKILL:
        wait_until(lambda: not is_alive(stray))
        return
    assert (process.returncode, is_alive(stray)) == (130, False)
    results = read("r.json")
    assert not results["complete"]
    (duel,) = results["duels"]
    assert [len(it["samples"]) for it in duel["entries"]] == [duel["processes"]] * 2
    assert (duel["processes"] >= 3, duel["outcome"]) == (True, "tie")


def test_a_race_that_is_interrupted_before_its_third_round_can_be_read():
    with subprocess.Popen([CACHEDUEL, "race", "-o", "r.json", "touch a; sleep 99", "true"]) as it:
        wait_until(Path("a").exists)
        it.send_signal(signal.SIGINT)
    assert (it.returncode, read("r.json")["complete"]) == (130, False)
    assert "Nothing was timed" in call("export", "r.json", "--format", "markdown").stdout
    assert "resume" not in call("report", "r.json", "-o", "report").stderr


def test_the_rounds_of_the_others_outlast_a_command_that_fails_late():
    late = f"{frame(1000)}; test {TICK} != 6"
    _, duel = race(*BY_FIGURE, f"echo >>runs; {frame(1000)}", frame(1000), late, status=1)
    assert len(Path("runs").read_text()) <= duel["processes"] + 3


def test_a_timing_that_is_steady_is_told_from_a_result_by_slowing_the_baseline():
    game = build(
        "#include <signal.h>\n#include <stdio.h>\n#include <unistd.h>\nvolatile int tics = 50;\n"
        "void resumed(int signal) { tics++; }\n"
        "int main(void) { signal(SIGCONT, resumed); for (int i = 0; i < 50; i++) usleep(1000);\n"
        'printf("1415 gametics in %d realtics\\n", tics); }'
    )
    assert rival_of(game, "echo 1415 gametics in 40 realtics")[1]["status"] == "ok"
    rival_of(game, "echo 1414 gametics in 40 realtics", status=1)


def test_hardware_events_are_counted_for_the_whole_command():
    partial = {
        "LD_PRELOAD": str(BUILD / "tests/libpartial_pmu.so"),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    game = build("#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC / 20) {} }")
    done, duel = race(f"{game}; echo 1", f"{game} & {game}; wait; echo 1", env=partial)
    if read("race.json")["machine"]["counter_events"]["cycles"] is None:
        pytest.skip("perf events are forbidden here")
    # The stand-in counts nanoseconds of CPU time.
    one, two = (it["counters"]["cycles"] for it in duel["entries"])
    assert (one > 4e7, two > 9e7, "cycles" in done.stdout) == (True, True, True)


def test_what_a_command_leaves_running_is_ended():
    _, duel = race("echo 1", "sleep 999 & echo $! >>strays; echo 1")
    assert not any(map(is_alive, Path("strays").read_text().split()))
    assert any("left processes" in it for it in duel["warnings"])


def test_a_command_gets_the_cpus_signals_and_variables_that_it_would_have():
    script = (
        "grep -E '^(Cpus_allowed|SigBlk)' /proc/self/status; echo $OMP_PROC_BIND ${LD_PRELOAD-none}"
    )
    env = {"OMP_PROC_BIND": "true"}
    alone = subprocess.check_output(["sh", "-c", script], env=os.environ | env, text=True)
    race(f"({script}) >seen; yes | head -1", "echo y; echo ${#CACHEDUEL_PADDING} >>sizes", env=env)
    assert Path("seen").read_text() == alone
    assert len(set(Path("sizes").read_text().split())) > 1


def test_runs_are_paired_and_take_turns_to_go_first():
    _, duel = race(*BY_FIGURE, *(f"printf {it} >>order; {frame(1000)}" for it in "ab"))
    rounds = re.findall("..", Path("order").read_text()[-2 * duel["processes"] :])
    assert rounds.count("ab") == rounds.count("ba") == len(rounds) / 2 >= 4


def test_results_hold_no_argument_variable_or_output():
    race(
        "KEY=hunter2 echo hunter2",
        "/bin/echo hunter3",
        "./a=b/x hunter4",
        "A=1;x hunter5",
        "A=$(echo hunter6 x) y",
        status=1,
    )
    assert "hunter" not in Path("race.json").read_text()
    race("--", "echo", "hunter2", command="try")
    assert "hunter" not in Path("race.json").read_text()


def test_the_other_commands_read_the_results():
    names = ("--name", "=old", "--name", "<b>new")
    race(*names, *BY_FIGURE, frame(3000), frame(1000))
    assert re.search(r"<b>new +1.00 ms +3.0× faster", call("summary", "race.json").stdout)
    rows = list(csv.DictReader(call("export", "race.json", "--format", "csv").stdout.splitlines()))
    assert [(it["label"], float(it["speedup"])) for it in rows] == [("'=old", 1), ("<b>new", 3)]
    assert all(float(it["wall_ns"]) > 0 and float(it["cpu_ns"]) > 0 for it in rows)
    assert "peak memory" in call("export", "race.json", "--format", "markdown").stdout
    exported = json.loads(call("export", "race.json", "--format", "gbench").stdout)
    assert exported["benchmarks"][0]["real_time"] == 3e6
    Path("race.json").rename("before.json")
    race(*names, *BY_FIGURE, frame(3000), frame(90000))
    call("compare", "before.json", "before.json", "--fail-on-regression", "10")
    call("compare", "before.json", "race.json", "--fail-on-regression", "10", status=1)
    call("report", "before.json", "race.json", "-o", "report")
    page = Path("report/index.html").read_text()
    assert "peak memory" in page
    assert "<b>new" not in page


def test_a_race_can_fail_on_a_slower_build():
    gate = ("--fail-on-regression", "10", *BY_FIGURE)
    assert "regression" in race(*gate, frame(1000), frame(1300), status=1)[0].stderr
    race(*gate, frame(1000), frame(1050))
    race(*gate, frame(1000), frame(500))


@pytest.mark.parametrize(
    "arguments",
    [
        ("race", "true"),
        ("race", "true", " "),
        ("race", "--name", "a", "true", "true"),
        ("race", "--name", "a", "--name", "a", "true", "true"),
        ("race", "--figure", "frame", "true", "true"),
        ("race", "--time", "5", "true", "true"),
        ("try",),
        ("try", "./game --level 3"),
    ],
)
def test_bad_usage_is_refused(arguments):
    call(*arguments, status=2)
    assert not Path("results").exists()


# --- `try`, with an allocator that only has the name.

GAME = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
char *volatile heap;
int main(int argc, char **argv) {
    size_t bytes = (size_t)atoi(argv[1]) << 20;
    heap = malloc(bytes + 1);
    memset(heap, 1, bytes);
    usleep(100000);
    const char *helps = getenv(argv[2]);
    printf("frame %d us (check 7)\n", helps && strstr(helps, argv[3]) ? 400 : 1000);
}
"""
OWN_MALLOC = """
#include <stddef.h>
void *__libc_malloc(size_t);
void *malloc(size_t bytes) { return __libc_malloc(bytes); }
"""


def tried(*words, **options):
    build("int unused;", "libmimalloc.so.3", "-shared")
    env = {"LD_LIBRARY_PATH": str(Path.cwd())}
    done, duel = race(*BY_FIGURE, "--", *words, command="try", env=env, **options)
    return done.stdout, entries(duel)


def test_try_ends_with_the_line_to_adopt_and_its_cost():
    printed, found = tried(build(GAME), "0", "LD_PRELOAD", "mimalloc")
    assert found["as_is"]["is_baseline"]
    assert found["mimalloc"]["speedup"]["estimate"] == 2.5
    assert printed.split()[-5:] == [
        "LD_PRELOAD=libmimalloc.so.3",
        "./game",
        "0",
        "LD_PRELOAD",
        "mimalloc",
    ]
    assert "Peak memory" in printed
    assert "LD_PRELOAD=libmimalloc.so.3" in call("summary", "race.json").stdout


def test_try_says_when_nothing_helps():
    printed, found = tried(build(GAME), "0", "NOTHING", "it's none")
    assert found["mimalloc"]["status"] == "ok"
    assert found["huge_pages"]["status"] == "skipped"
    assert "Nothing helps" in printed
    assert not any("+" in label for label in found)


@pytest.mark.skipif(
    not HUGE_PAGES.exists() or "[madvise]" not in HUGE_PAGES.read_text(), reason="no huge pages"
)
def test_try_finds_huge_pages_and_skips_a_combination_that_adds_none():
    printed, found = tried(build(GAME), "16", "GLIBC_TUNABLES", "hugetlb=1")
    assert "GLIBC_TUNABLES=glibc.malloc.hugetlb=1 ./game" in printed
    assert found["mimalloc+huge_pages"]["status"] == "skipped"


@pytest.mark.parametrize(
    ("source", "flags", "launcher", "words"),
    [
        (GAME, ["-static"], [], "statically"),
        (GAME, ["-static"], ["sh", "-c", '"$@"; true', "sh"], "statically"),
        (GAME + OWN_MALLOC, [], [], "of its own"),
        (GAME, [], ["env", "-u", "LD_PRELOAD"], "not seen to load"),
    ],
    ids=["static", "static_behind_a_script", "own_malloc", "cleared"],
)
def test_try_skips_an_allocator_that_has_no_effect(source, flags, launcher, words):
    printed, found = tried(*launcher, build(source, "game", *flags), "16", "LD_PRELOAD", "malloc")
    assert found["mimalloc"]["status"] == "skipped"
    assert words in found["mimalloc"]["reason"]
    assert "To adopt" not in printed
