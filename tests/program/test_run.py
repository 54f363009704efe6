"""What `run` selects, prints and writes."""

import os
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from driver import (
    CACHEDUEL,
    ROOT,
    SAMPLE,
    TINY,
    call,
    entries,
    is_sanitized,
    own_variants,
    race,
    read,
)


def test_a_duel_has_all_its_figures():
    done, results = race("entities", "--n", "1k", "--variant", ",".join(own_variants("entities")))
    (duel,) = results["duels"]
    assert results["complete"]
    assert duel["scenario"] == "update"
    assert duel["params"] == {"n": 1000, "heap": "aged", "cache": "warm"}
    assert duel["baseline"] == "pointer"
    assert entries(duel)["pointer"]["speedup"] == {"estimate": 1, "low": 1, "high": 1}
    assert len({entry["digest"] for entry in duel["entries"]}) == 1
    for entry in duel["entries"]:
        assert entry["ns_per_item"] == pytest.approx(entry["ns_per_frame"] / 1000, rel=1e-5)
        assert 2 <= len(entry["samples"]) <= duel["processes"]
        assert entry["variant"] in done.stdout
    assert max(len(entry["samples"]) for entry in duel["entries"]) == duel["processes"]
    assert 0 < entries(duel)["inline"]["bytes"] - 48 * 1000 < 100
    assert 0 < entries(duel)["pointer"]["bytes"] - (48 + 24 + 8) * 1000 < 100
    assert "ns/entity" in done.stdout
    assert "\033" not in done.stdout + done.stderr


def test_lists_sweep_and_the_command_repeats_a_duel():
    sweep = ("--n", "50,100", "--set", "active=0.1,1", "--set=cache=cold", "--seed", "9")
    done, results = race("particles", *sweep, "--variant=bitset,flag_skip", "--baseline=flag_skip")
    swept = [(duel["params"]["active"], duel["params"]["n"]) for duel in results["duels"]]
    assert swept == [(0.1, 50), (0.1, 100), (1, 50), (1, 100)]
    assert " left" in done.stderr
    last = results["duels"][-1]
    (again,) = race(*shlex.split(last["command"])[2:])[1]["duels"]
    assert (again["params"], again["seed"], again["baseline"]) == (last["params"], 9, "flag_skip")
    assert again["entries"][0]["digest"] == last["entries"][0]["digest"]


def test_a_variant_named_twice_is_two_entries():
    duel = race("particles", "--n", "100", "--variant", "bitset,bitset")[1]["duels"][0]
    assert [(e["variant"], e["label"]) for e in duel["entries"]] == [
        ("bitset", "bitset"),
        ("bitset", "bitset#2"),
    ]
    assert duel["entries"][0]["samples"] != duel["entries"][1]["samples"]


def test_slot_map_races_in_handles_only():
    selectors = ("--n", "64", "--scenario", "mixed,handles", "--variant", "slot_map,hash")
    mixed, handles = race("manager", *selectors)[1]["duels"]
    assert entries(mixed)["slot_map"]["reason_kind"] == "unavailable"
    assert "handles only" in entries(mixed)["slot_map"]["reason"]
    assert entries(handles)["slot_map"]["digest"] == entries(handles)["hash"]["digest"]
    assert entries(mixed)["hash"]["frames_per_sample"] % 8 == 0


def test_results_name_no_host_user_or_folder():
    Path("moves.csv").write_text("0,1,0,0\n")
    race("collision", "--trace", Path("moves.csv").resolve(), "--variant", "naive")
    text = Path("results.json").read_text()
    for secret in (Path.cwd(), ROOT, f'"{socket.gethostname()}"', f"{Path.home()}/"):
        assert str(secret) not in text


def test_a_sanitizer_build_is_recorded_and_warned_of():
    done, results = race(*TINY)
    unfit = not results["build"]["fit_for_timing"]
    assert unfit or not is_sanitized()
    assert ("sanitizer build" in done.stdout) == unfit
    assert any("build" in warning for warning in results["warnings"]) == unfit


def test_output_is_the_same_in_a_locale_with_decimal_commas():
    if not shutil.which("localedef") or not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("no locale sources")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8"], check=True)
    german = {"LOCPATH": str(Path.cwd()), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=german) == b"1,0"
    assert (
        race(*TINY, "--set", "active=0.25", env=german)[1]["duels"][0]["params"]["active"] == 0.25
    )
    export = ("export", "results.json", "--format", "csv")
    assert call(*export, env=german).stdout == call(*export).stdout


def test_the_environment_cannot_reconfigure_google_benchmark():
    meddling = {"BENCHMARK_REPETITIONS": "3", "BENCHMARK_OUT": "x", "BENCHMARK_LIST_TESTS": "1"}
    race(*TINY, env={**meddling, "BENCHMARK_FILTER": "none", "BENCHMARK_MIN_WARMUP_TIME": "1"})
    assert [path.name for path in Path().iterdir()] == ["results.json"]


def test_without_o_results_go_to_the_ignored_folder():
    call("run", *TINY)
    (path,) = Path("results/local").iterdir()
    assert read(path)["complete"]


@pytest.mark.parametrize(
    "path", ["notes.txt/results.json", ".", "/proc/version", "notes.txt", "pipe"]
)
def test_a_bad_destination_is_refused_before_measuring(path):
    Path("notes.txt").write_text("precious")
    os.mkfifo("pipe")
    done = call("run", *TINY, "-o", path, status=2)
    assert path in done.stderr
    assert not done.stdout
    assert Path("notes.txt").read_text() == "precious"
    assert Path("pipe").is_fifo()


def test_a_link_is_written_through():
    shutil.copy(SAMPLE, "real.json")
    Path("results.json").symlink_to("real.json")
    race(*TINY)
    assert Path("results.json").is_symlink()
    assert len(read("real.json")["duels"]) == 1


def test_a_failed_write_exits_1_and_leaves_a_valid_file():
    sizes = ("--n", "10,20,30,40", "--variant", "bitset,flag_skip")
    done, results = race("particles", *sizes, under=("prlimit", "--fsize=4000"), status=1)
    assert "cannot write results.json" in done.stderr
    assert not results["complete"]
    assert [path.name for path in Path().iterdir()] == ["results.json"]


def test_a_closed_pipe_loses_no_results():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [CACHEDUEL, "run", *TINY, "-o", "results.json"], stdout=writer, check=False
    )
    os.close(writer)
    assert done.returncode == 1
    assert read("results.json")["complete"]
