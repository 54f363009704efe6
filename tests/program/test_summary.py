"""The summary that ends a run, its thresholds, and what a run prints on a terminal."""

import contextlib
import os
import pty
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from driver import CACHEDUEL, DATA, call, edited_starter, patterns, race, read, write
from invented import duel, results

KINDS = {"grid_simd": "tuned", "nanoflann": "peer", "box2d": "peer", "mine": "user"}
SEVEN_DUELS = ("hotcold", "--n", "1,2,3,4,5,6,7", "--variant", "fat")


def collision(n, **times):
    made = duel(times, n=n)
    for entry in made["entries"]:
        entry.update(kind=KINDS.get(entry["label"], "textbook"), phrase=f"the {entry['label']} way")
    return made


def lines_of(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def summary_of(*duels):
    return lines_of(call("summary", write(results(*duels))).stdout)


def on_a_terminal(*arguments):
    """What is left on the screen, once the lines of progress have been overwritten."""
    screen, terminal = pty.openpty()
    environment = {**os.environ, "NO_COLOR": "1", "TERM": "xterm"}
    command = [CACHEDUEL, *arguments, "-o", "results.json"]
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment) as program:
        os.close(terminal)
        printed = bytearray()
        with contextlib.suppress(OSError):  # how a terminal says that its writer has gone
            while chunk := os.read(screen, 4096):
                printed += chunk
        os.close(screen)
    assert program.returncode == 0, printed
    return [line.split("\r\033[K")[-1] for line in printed.decode().split("\r\n")]


def test_each_role_has_its_words_and_its_factor_over_the_plain_way():
    times = {"naive": 8e6, "grid_list": 1e6, "box2d": 32e6, "nanoflann": 16e6, "grid_simd": 2e5}
    lines = summary_of(collision(100, **dict.fromkeys(times, 1e3)), collision(5000, **times))
    assert lines[2:7] == [
        f"collision: {patterns()['collision']['question']}",
        "Plain way the naive way (naive) 8.00 ms for 5,000 units, heap=fresh",
        "Textbook the grid_list way (grid_list) 1.00 ms 8.0× faster",
        "Library the nanoflann way (nanoflann) 16.0 ms 2.0× slower",
        "Our best the grid_simd way (grid_simd) 200 µs 40× faster",
    ]
    assert lines[-1] == "For the causes: cacheduel analyze --into edited.json"


def test_tuning_that_gains_nothing_is_not_called_our_best():
    lines = summary_of(collision(300, naive=9e4, grid_list=3e4, grid_sorted=1e4, grid_simd=1e4))
    assert lines[5].startswith("Our best the grid_sorted way")
    assert lines[6] == "The tuned variant grid_simd is not measurably faster than grid_sorted here."


def test_no_variant_of_ours_is_shown_ahead_of_our_best():
    lines = summary_of(collision(300, naive=9e4, grid_list=3e4, grid_sorted=1e4, grid_simd=9.9e3))
    assert lines[5].startswith("Our best the grid_sorted way")
    assert not any(line.startswith("Rival") for line in lines)


def test_a_cure_that_only_ties_is_shown_with_what_it_gains_and_what_it_costs():
    tie = collision(300, naive=9e4, grid_list=9e4)
    for entry, walk in zip(tie["entries"], (6e4, 2e4), strict=True):
        entry["phase_ns"] = {"walk": walk, "form": 8e4 - walk, "rest": 1e4}
    assert (
        "The textbook cure saves 40.0 µs in the phase walk, but costs 40.0 µs more in form."
    ) in summary_of(tie)


def test_a_baseline_that_wins_is_shown_with_its_runner_up():
    lines = summary_of(collision(300, sweep=1e4, quadtree=9e4, grid_sorted=3e4))
    assert lines[3].startswith("Baseline the sweep way")
    assert lines[4] == "Rival the grid_sorted way (grid_sorted) 30.0 µs 3.0× slower"


def test_a_size_at_which_the_plain_way_was_too_slow_is_passed_over():
    lines = summary_of(
        collision(300, naive=4e4, grid_list=1e4),
        collision(90_000, naive=None, grid_list=4e6, grid_simd=1e6),
    )
    assert "for 300 units" in lines[3]
    assert lines[4].endswith("4.0× faster")


@pytest.mark.parametrize(
    ("gains", "sentence"),
    [
        ({1000: 9, 40: 1.5, 20: 0.8, 4: 0.3}, "stops paying below 20 to 40 units."),
        (
            {1000: 9, 40: 1.5, 20: 1.0, 4: 2},
            "stops paying below 20 to 40 units. It pays again at 4 units, where it gains 2.0×.",
        ),
        ({1000: 9, 300: 1.2, 40: 1.06, 20: 0.9}, "stops paying below 20 to 1,000 units."),
        ({1000: 1.2, 300: 1.15, 20: 0.9}, "stops paying below 20 to 1,000 units."),
        ({1000: 9, 4: 2}, "still pays at 4 units, where it gains 2.0×."),
        ({1000: 0.5, 4: 2}, "is not measurably faster here."),
    ],
)
def test_the_threshold_is_where_the_cure_first_stops_paying(gains, sentence):
    duels = [collision(n, naive=1e4 * gain, grid_list=1e4) for n, gain in gains.items()]
    assert f"The textbook cure {sentence}" in summary_of(*duels)


def test_a_gain_within_the_noise_of_the_largest_duel_does_not_end_the_threshold():
    gains = {1000: 9, 300: 3, 40: 1.5, 20: 0.8}
    duels = [collision(n, naive=1e4 * gain, grid_list=1e4) for n, gain in gains.items()]
    duels[0]["entries"][1]["speedup"].update(low=6.5, high=12.5)
    assert "The textbook cure stops paying below 20 to 300 units." in summary_of(*duels)


@pytest.mark.parametrize(
    ("rates", "gap"),
    [((0.001, 1), "0.001 and 1"), ((0.001, 0.005, 1), "0.005 and 1"), ((0.001, 0.008, 0.05), None)],
)
def test_a_cure_that_pays_at_both_ends_of_a_wide_gap_may_not_pay_inside(rates, gap):
    duels = [duel({"fat": 4e4, "split_parallel": 1e4}, n=300) for _ in rates]
    for made, rate in zip(duels, rates, strict=True):
        made.update(pattern="hotcold", scenario="update", params={"n": 300, "cold_rate": rate})
    summary = " ".join(summary_of(*duels))
    assert f"still pays at cold_rate={rates[-1]} " in summary
    assert re.findall(r"may not pay between (.*?),", summary) == ([gap] if gap else [])


@pytest.mark.parametrize(
    ("gains", "sentence"),
    [
        ((3, 2.2), "That depends on the size: with 100 items, it gains 2.2× at cold_rate=0.02."),
        ((0.9, 0.8), "with 100 items, it has no measurable gain at cold_rate=0.01."),
        ((2, 0.8), "The range is about the same with 100 items."),
    ],
)
def test_a_threshold_says_whether_it_holds_at_another_size(gains, sentence):
    points = [(1000, 0.001, 4), (100, 0.001, 4), (1000, 0.01, 2), (1000, 0.02, 0.9)]
    points += [(100, 0.01, gains[0]), (100, 0.02, gains[1])]
    duels = []
    for n, rate, gain in points:
        duels.append(duel({"fat": gain * 1e4, "split_parallel": 1e4}, n=n))
        duels[-1].update(pattern="hotcold", scenario="update", params={"n": n, "cold_rate": rate})
    summary = " ".join(summary_of(*duels)).replace("units", "items")
    assert "stops paying above cold_rate=0.01 to 0.02" in summary
    assert sentence in summary


def test_a_parameter_that_the_run_varies_is_named():
    times = {"naive": 4e4, "grid_list": 1e4}
    lines = summary_of(*(duel(times, n=300, moving=share) for share in (0.01, 1)))
    assert "moving=0.01" in lines[3]


def test_a_tie_gets_no_factor():
    assert summary_of(collision(300, naive=1e4, grid_list=1.001e4))[4].endswith("a tie")


def test_a_spoiled_duel_gets_no_factor():
    lines = summary_of({**collision(300, naive=4e4, grid_list=1e4), "spoiled": True})
    assert not any("×" in line for line in lines)
    assert any(line.startswith("No verdict") for line in lines)


def test_with_a_variant_of_yours_the_summary_is_about_that():
    lines = summary_of(
        collision(30, naive=2e3, grid_list=3e3, grid_simd=2e3, mine=1e3),
        collision(300, naive=9e4, grid_list=6e4, grid_simd=1e4, mine=3e4),
    )
    assert lines[2] == "collision: How does mine compare?"
    assert "Yours the mine way (mine) 30.0 µs 3.0× faster" in lines
    assert "mine is 3.0× slower than grid_simd, its fastest rival." in lines
    assert "Of 2 duels, mine wins 1, shares the lead in 0 and loses 1." in lines
    assert "The textbook cure stops paying below 30 to 300 units." in lines


def test_a_run_ends_with_the_summary_of_an_added_variant():
    starter = edited_starter("hotcold", "mine")
    done, _ = race("--add", starter, "--n", "100", "--variant", "fat,mine")
    assert "hotcold: How does mine compare?" in done.stdout
    assert done.stdout.endswith(call("summary", "results.json").stdout)
    advice = done.stdout.splitlines()[-1].removeprefix("For the causes: cacheduel ")
    call(*advice.split())


def test_the_advice_for_causes_keeps_a_variants_folder_and_compiler_flags():
    starter = edited_starter("hotcold", "mine", path="my code/mine.c")
    added = ("--add", starter, "--cflags", "-DA=1 -DB=2")
    done, _ = race(*added, "--n", "100", "--variant", "fat,mine")
    advice = shlex.split(done.stdout.splitlines()[-1].removeprefix("For the causes: cacheduel "))
    assert advice == ["analyze", "--into", "results.json", *added]
    call(*advice)


def test_the_causes_of_a_summary_are_saved_and_bind_no_later_analysis():
    call("new", "duel", "heal")
    done, found = race("--add", "heal.c")
    assert "faster: " in done.stdout
    assert done.stdout.endswith(call("summary", "results.json").stdout)
    assert [it["analyzed_for_summary"] for it in found["duels"]].count(True) == 1
    for it in found["duels"]:
        it.update(cache_model=None, analyzed_for_summary=False)
        it["entries"] = [{**entry, "cache": None} for entry in it["entries"]]
    call("compare", "results.json", write(found), "--fail-on-misses", "1", status=2)
    call("analyze", "--into", "results.json", "--add", "heal.c", "--tlb", "64/4")
    for it in read("results.json")["duels"]:
        assert (it["analyzed_for_summary"], it["cache_model"]["tlb"]["entries"]) == (False, 64)


@pytest.mark.parametrize("name", ["generated", "plain", "trace"])
def test_files_of_the_first_release_have_a_summary(name):
    sample = DATA / "v1" / f"{name}.json"
    first = read(sample)["duels"][0]
    lines = lines_of(call("summary", sample).stdout)
    assert lines[2].startswith(first["pattern"])
    assert lines[3].startswith("Plain way")
    assert f"({patterns()[first['pattern']]['plain']})" in lines[3]
    assert re.search(r"× (faster|slower)", " ".join(lines[4:]))


def test_a_preset_adds_duels_of_the_plain_way_and_the_cure_alone():
    about = patterns()["history"]
    pair = [about["plain"], about["cure"]]
    _, found = race("history", "--variant", ",".join(pair), "--no-summary")
    planned = found["plan"]["duels"]
    assert not any(it["narrows"] for it in found["duels"][:planned])
    for further in found["duels"][planned:]:
        assert further["narrows"] == "n"
        assert [entry["label"] for entry in further["entries"]] == pair
    (threshold,) = found["thresholds"]
    # A run that is too noisy to show any gain has nothing to narrow.
    assert (len(found["duels"]) > planned) == (threshold["pays"] is not None)


def test_the_search_goes_on_between_two_ends_at_which_the_cure_pays():
    """Invented times stand in for those at the ends, which no real duel gives on demand."""
    machine = (DATA / "hybrid.xml").read_text()
    small_caches = re.sub(r'cache_size="\d{6,}"', 'cache_size="65536"', machine)
    Path("small.xml").write_text(small_caches)
    pair = ("--variant", "fat,split_parallel")
    whole = race("hotcold", *pair, "--topology", "small.xml", "--no-summary")[1]
    planned = whole["duels"][: whole["plan"]["duels"]]
    for played in planned:
        invented = duel({"fat": 4e4, "split_parallel": 1e4})
        played.update({key: invented[key] for key in ("entries", "contenders", "winner")})
        played["spoiled"] = False
    start = whole["duels"][whole["thresholds"][0]["duels"][0]]
    end = {**start, "narrows": "cold_rate", "params": {**start["params"], "cold_rate": 1}}
    write({**whole, "complete": False, "duels": [*planned, end]}, "results.json")
    resumed = race("--resume", "--topology", "small.xml")[1]
    assert resumed["duels"][len(planned) + 1]["params"]["cold_rate"] == 0.03


def test_a_long_run_prints_a_line_for_each_duel():
    shown = on_a_terminal("run", *SEVEN_DUELS)
    for lines in shown, race(*SEVEN_DUELS)[0].stdout.splitlines():
        assert sum(line.startswith("hotcold, update, ") for line in lines) == 7
        assert not any("ns/component" in line or line.startswith("[") for line in lines)
        assert any(line.startswith("Summary:") for line in lines)


def test_tables_come_with_a_flag():
    lines = on_a_terminal("run", *SEVEN_DUELS, "--tables", "--no-summary")
    assert sum("ns/component" in line for line in lines) == 7
    assert not any(line.startswith("Summary:") for line in lines)


def test_the_summary_of_a_sweep_is_of_the_default_value_and_has_the_crossover():
    selectors = ("particles", "--variant", "flag_skip,soa_simd", "--n", "2k")
    done, found = race(*selectors, "--set", "churn=0,0.01,0.02", "--crossover", "churn")
    assert [it["about"]["changed"] for it in found["duels"][:3]] == [["churn"], [], ["churn"]]
    summary = done.stdout[done.stdout.index("Summary") :]
    assert "for 2,000 slots, churn=0.01\n" in summary
    assert "from churn=0 " in summary or "at churn=0" in summary
