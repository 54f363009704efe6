"""Which process `profile` follows, and when it gives the profile."""

import signal
import subprocess

import pytest
from driver import CACHEDUEL, call, read
from profiling import CACHES, built, by_name, line_of, profile

SESSIONS, FRAMES = 4096, 6
LEFT_OUT = "Other traced processes"


def server(steps):
    return (built("server.c"), *steps.split())


def shell(script):
    return ("sh", "-c", script.replace("SERVER", str(built("server.c"))))


def assert_frames_are_whole(found):
    assert found["frames"] == FRAMES
    assert by_name(found["functions"])["serve"]["misses"][0] == pytest.approx(SESSIONS, abs=2)


def start(*command, options=()):
    return subprocess.Popen(
        [CACHEDUEL, "profile", *CACHES, *options, "-o", "p.json", "--", *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.parametrize(
    "steps",
    [
        "load daemon frames",
        "daemon load daemon frames",
        "load workers frames",
        "workers load frames",
        "workers warm-up load frames",
        "load serve exec load frames",
        "daemon exec workers load frames",
    ],
)
def test_the_process_that_marks_frames_is_followed_with_its_memory(steps):
    found, said = profile(*server(steps))
    assert_frames_are_whole(found)
    block = found["allocations"][0]
    assert (block["name"].split(":")[-1], block["type"]) == (
        str(line_of("server.c", "sessions")),
        "session",
    )
    assert LEFT_OUT in said or "workers" not in steps


@pytest.mark.parametrize(
    ("script", "leaves_out"),
    [
        ("SERVER load frames &", False),
        ("exec SERVER exec load frames", False),
        ("SERVER load serve; SERVER load frames", True),
        ("SERVER load frames; SERVER load frames frames", True),
        ("SERVER load frames exec load frames frames", True),
    ],
)
def test_the_first_program_of_a_script_to_mark_a_frame_is_followed(script, leaves_out):
    found, said = profile(*shell(script))
    assert_frames_are_whole(found)
    assert (LEFT_OUT in said) == leaves_out


def test_a_daemon_without_frames_adds_to_the_profile_of_its_parent():
    with start(*server("load serve detach warm-up orphan until-traced serve")) as process:
        assert "some of what it did until then is not in the profile" in process.communicate()[1]
    serve = by_name(read("p.json")["profile"]["functions"])["serve"]
    assert serve["misses"][0] == pytest.approx(2 * SESSIONS, abs=8)


def test_a_program_without_frames_gives_way_to_the_one_that_it_executes():
    found, said = profile(*server("warm-up exec load serve"))
    assert "serve" in by_name(found["functions"])
    assert "warm_up" not in by_name(found["functions"])
    assert LEFT_OUT in said


def test_a_worker_that_allocates_more_than_its_channel_holds_keeps_its_frames():
    found, said = profile(*server("load workers allocate frames"))
    assert_frames_are_whole(found)
    assert "have no allocation site" in said


@pytest.mark.parametrize("steps", ["helper load frames", "load serve helper"])
def test_a_background_child_that_is_not_traced_is_not_waited_for(steps):
    with start(*server(steps)) as process:
        assert process.wait(timeout=60) == 0
        process.stdin.write("the helper is still there\n")
        process.stdin.flush()
        assert process.stdout.readline() == "the helper is still there\n"


def test_the_status_is_the_daemons():
    assert profile(*server("daemon load frames fail"), status=7)[0]["exit_status"] == 7


def test_a_signal_reaches_the_daemon():
    with start(*server("daemon load frames wait"), options=("--frames", "2")) as process:
        assert any("Ctrl-C" in line for line in process.stderr)
        process.terminate()
        assert process.wait(timeout=60) == 128 + signal.SIGTERM
    assert read("p.json")["profile"]["exit_status"] == 128 + signal.SIGTERM


def test_the_profile_comes_when_its_frames_are_done_and_the_status_later():
    with start(*server("load frames wait frames fail"), options=("--frames", "2-4")) as process:
        said = ""
        while "Ctrl-C" not in said:
            said += process.stderr.readline() or pytest.fail(said)
        early = read("p.json")["profile"]
        assert "server was still running" in said
        assert "server was still running" in call("summary", "p.json").stdout
        assert (early["frames"], early["exit_status"]) == (3, None)
        assert "still running" in early["unfinished"]
        assert "L1" not in process.communicate("\n")[1]
    assert process.returncode == 7
    assert read("p.json")["profile"] == early | {"exit_status": 7, "unfinished": None}


@pytest.mark.parametrize(("step", "threads"), [("frames-at-once", 5), ("frames-in-turn", 2)])
def test_short_lived_threads_count_as_the_cores_that_they_could_use(step, threads):
    found, _ = profile(*server("load " + step))
    assert (found["frames"], found["threads"]) == (FRAMES, threads)
