"""The program under `profile`: what passes through, and how it may end."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from driver import CACHEDUEL, call, is_sanitized, read, wait_until
from profiling import ANY_COMPILER, CACHES, built, by_name, compile_with, profile

ECHO = """#include <errno.h>
#include <stdio.h>
int copied;
int main(int count, char **words) {
    for (int i = 1; i < count; i++) printf("[%s]", words[i]);
    errno = 0;
    for (int c; (c = getchar()) != EOF; copied++) putchar(c);
    fputs("its own error\\n", stderr);
    return errno ? 9 : 7;
}"""


def test_input_output_arguments_and_status_pass_through():
    Path("echo.c").write_text(ECHO)
    compile_with(ANY_COMPILER, "-O2", "echo.c", "-o", "echo")
    words, text = ("a secret", "", "-o", "--", "--help"), "x" * 200_000
    alone = call(*words, program="./echo", input=text, status=7)
    done = call("profile", "-o", "p.json", "./echo", *words, input=text, status=7)
    assert done.stdout == alone.stdout == "".join(f"[{it}]" for it in words) + text
    assert done.stderr.startswith("its own error\n")
    assert "echo exited with status 7" in done.stderr
    found = read("p.json")["profile"]
    assert (found["exit_status"], found["frames"]) == (7, None)
    assert by_name(found["allocations"])["copied"]["accesses"] == 2 * len(text)
    assert not any(it in Path("p.json").read_text() for it in ("secret", str(Path.cwd())))


def test_a_build_that_is_stale_or_partly_untraced_gets_a_warning():
    Path("echo.c").write_text(ECHO)
    Path("other.c").write_text("void fill(volatile int *a) { " + "a[7] *= a[9]; " * 20 + "}")
    compile_with(ANY_COMPILER, "-O2", "echo.c", "-o", "echo")
    assert "Warning" not in profile("./echo", input="x", status=7)[1]

    call("-c", "other.c", program=ANY_COMPILER)
    compile_with(ANY_COMPILER, "-O2", "echo.c", "other.o", "-o", "echo")
    os.utime("echo.c", (0, Path("echo").stat().st_mtime + 1))
    found, said = profile("./echo", options=("--frames", "5"), input="x", status=7)
    assert (found["untraced"]["function_count"], found["untraced"]["functions"]) == (1, ["fill"])
    assert "1 function in echo" in said
    assert "echo.c has changed since the program was built" in said
    assert "--frames had no effect" in said


def test_an_option_after_the_program_gets_a_warning():
    words = (built("walks.c"), "rows", "2", "--frames")
    assert "passed to the program" in call("profile", "-o", os.devnull, *words).stderr
    assert "Warning" not in call("profile", "-o", os.devnull, "--", *words).stderr


def test_a_crash_leaves_the_profile_so_far():
    found, said = profile(built("walks.c"), "crash", 9, status=128 + signal.SIGSEGV)
    assert (found["frames"], found["accesses"]) == (2, pytest.approx(8192, abs=4))
    assert found["exit_status"] == 128 + signal.SIGSEGV
    assert found["signal"].startswith("SIGSEGV")
    assert "SIGSEGV" in said


def test_a_fork_after_the_first_frame_is_left_out():
    found, said = profile(built("walks.c"), "fork", 5)
    assert found["frames"] == 5
    assert "world" not in by_name(found["allocations"])
    assert "Other traced processes" in said


def test_signal_handlers_may_interrupt_the_hooks():
    found, _ = profile(built("walks.c"), "signals", 300)
    assert found["accesses"] == pytest.approx(8192, rel=0.05)


def start_waiting(*options, command=None, stderr=None):
    command = command or [built("walks.c"), "wait", "9"]
    process = subprocess.Popen(
        [CACHEDUEL, "profile", *options, "-o", "p.json", "--", *command],
        stdout=subprocess.PIPE,
        stderr=stderr,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert process.stdout.readline() == b"waiting\n"
    return process


@pytest.mark.parametrize(("send", "stop"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_an_interrupt_leaves_the_profile_so_far(send, stop):
    with start_waiting() as process:
        send(process.pid, stop)
        assert process.wait() == 128 + stop
    assert read("p.json")["profile"]["frames"] == 2


def test_an_interrupt_before_the_chosen_frames_is_no_bad_usage():
    with start_waiting("--frames", "50-60") as process:
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 130


DEAF = """#include <cacheduel/profile.h>
    #include <signal.h>
    #include <stdio.h>
    #include <unistd.h>
    volatile int score;
    int main(void) {
        signal(SIGINT, SIG_IGN);
        for (int i = 0; i < 4; i++) { score++; CD_FRAME(); }
        puts("waiting");
        fflush(stdout);
        sleep(100);
    }"""


@pytest.mark.parametrize("command", [["./a.out"], ["sh", "-c", "trap '' INT; ./a.out; true"]])
def test_a_second_interrupt_ends_a_deaf_program_and_keeps_its_frames(command):
    Path("deaf.c").write_text(DEAF)
    compile_with(ANY_COMPILER, "-O2", "deaf.c")
    with start_waiting(command=command, stderr=subprocess.PIPE) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert b"Press Ctrl-C again" in process.stderr.readline()
        os.killpg(process.pid, signal.SIGINT)
        process.communicate(timeout=60)  # the pipes stay open for as long as the program lives
    assert process.returncode == 130
    assert read("p.json")["profile"]["frames"] == 3


def test_the_program_goes_on_if_the_profiler_is_killed():
    script = f"touch started; {built('walks.c')} rows 3000; touch ended"
    with subprocess.Popen([CACHEDUEL, "profile", "-o", "p.json", "sh", "-c", script]) as process:
        wait_until(Path("started").exists)
        wait_until(lambda: "/walks" in "".join(map(os.readlink, open_files(process.pid))))
        process.kill()
    wait_until(Path("ended").exists)


def open_files(process):
    return [it for it in Path(f"/proc/{process}/fd").iterdir() if it.exists()]


def test_two_runs_give_the_same_figures():
    program = built("containers.cpp", level="-O0")
    first, _ = profile(program)
    second, _ = profile("env", "FILLER=" + "x" * 1234, program)
    assert first == second | {it: first[it] for it in ("program", "untraced")}


def test_the_gate_passes_whatever_the_length_of_the_arguments():
    profile(built("drift.cpp"), "", output="old.json")
    for length in (*range(30, 140, 16), 1000, 2100, 5000, 40_010):
        profile(built("drift.cpp"), "x" * length, output="new.json")
        call("compare", "old.json", "new.json", "--fail-on-misses", "3")
        call("compare", "new.json", "old.json", "--fail-on-misses", "3")


@pytest.mark.skipif(is_sanitized(), reason="the sanitizer holds freed memory back")
def test_memory_does_not_grow_with_time():
    Path("churn.c").write_text(
        """#include <cacheduel/profile.h>
        #include <stdlib.h>
        void *volatile kept[999];
        int main(int count, char **words) {
            for (int i = 0, n = atoi(words[1]); i < n; i++) {
                CD_ZONE("churn");
                free(kept[i % 999]);
                int *block = kept[i % 999] = malloc(4 + i % 77 * 4);
                CD_WATCH(block, 1);
                *block = i;
                if (i % 10 == 0) CD_FRAME();
            }
        }"""
    )
    compile_with(ANY_COMPILER, "-O2", "churn.c")

    def peak_kib(steps):
        command = [CACHEDUEL, "profile", *CACHES, "--frames", "1-", "-o", os.devnull]
        command += ["./a.out", str(steps)]
        _, status, usage = os.wait4(os.posix_spawn(CACHEDUEL, command, os.environ), 0)
        assert status == 0
        return usage.ru_maxrss

    assert peak_kib(3_000_000) < peak_kib(1_000_000) + 16_000  # which fills all its bursts


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ((), "takes a program"),
        (("true",), "true was not built for `profile`"),
        (("./absent",), "cannot run ./absent"),
        (("-o", "-", "true"), "-o needs a file"),
        (("--frames", "0-5", "true"), "a range such as"),
        (("--frames", "9-5", "true"), "a range such as"),
        (("--frames", "5.5", "true"), "a range such as"),
        (("--library", "absent", "true"), "takes a folder"),
        (("--caches", "L1=4M/8", "true"), "first cache is too large"),
        (("--frames", "50-60", "WALKS", "rows", "3"), "called CD_FRAME 4 times"),
    ],
)
def test_a_mistake_is_named(words, advice):
    words = [built("walks.c") if it == "WALKS" else it for it in words]
    assert advice in call("profile", *words, status=2).stderr
    assert not list(Path().glob("**/*.json"))


def test_a_warning_shows_a_programs_name_without_control_characters():
    Path("plain.c").write_text("int a; int main(void) { a++; }")
    compile_with(ANY_COMPILER, "-O2", "plain.c")
    Path("a.out").rename("a\tb")
    profile("./a\tb", options=("--frames", "1"), output="p.json")
    assert '"a?b never called CD_FRAME' in Path("p.json").read_text()
