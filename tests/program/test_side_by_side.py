"""The report of several runs, machines or builds."""

import invented
import pytest
from driver import call, write
from markup import by_class, by_id, report, target_of, text_of


def rows_in(page, section):
    return by_id(page, section).findall(".//tbody/tr")


def verdict_rows(page):
    return [row for row in rows_in(page, "machines") if row not in rows_in(page, "differences")]


def side_by_side(*machines):
    """Each machine is a list of sizes with their times. Returns the page and its outcomes."""
    files = [
        write(invented.results(*(invented.duel(it, n=n) for n, it in duels), cpu=cpu), cpu)
        for cpu, duels in zip("ABC", machines, strict=False)
    ]
    page = report(*files)
    rows = [[text_of(cell) for cell in row] for row in verdict_rows(page)]
    return page, [(row[0].removeprefix("collision, uniform, "), row[-1]) for row in rows]


def test_machines_stand_side_by_side():
    first, second, tie = {"a": 1, "b": 2}, {"a": 2, "b": 1}, {"a": 1, "b": 1}
    here = [(100, first), (200, first), (300, first), (400, first), (9_000_000, first)]
    there = [(100, first), (200, second), (300, tie), (400, {"c": 1, "b": 2}), (7_000_000, second)]
    page, outcomes = side_by_side(here, there)
    assert dict(outcomes) == {
        "n=100": "holds",
        "n=200": "flips",
        "n=300": "unresolved",
        "n=400": "other rivals",
        "past L3": "flips",
    }
    assert "hold on all: 1 of 5. Verdicts that flip: 2. Undecided: 2." in text_of(page)
    groups = {
        group: [text_of(row[-1]) for row in rows_in(page, group)]
        for group in ("flips", "holds", "undecided")
    }
    assert groups == {
        "flips": ["flips", "flips"],
        "holds": ["holds"],
        "undecided": ["unresolved", "other rivals"],
    }


def test_a_flip_shows_its_sizes_and_factors_and_links_to_its_duels():
    # The runner-up is not the variant that leads on the other machine.
    here, there = {"a": 1, "b": 3, "c": 2}, {"a": 5, "b": 1, "c": 2}
    page, _ = side_by_side([(9_000_000, here)], [(7_000_000, there)])
    ((_, *cells, _),) = rows_in(page, "flips")
    assert [(text_of(cell.find("a")), text_of(cell.find("span"))) for cell in cells] == [
        ("a", "at n=9,000,000, 3.00× faster than b"),
        ("b", "at n=7,000,000, 5.00× faster than a"),
    ]
    duels = [text_of(target_of(page, cell.find("a")).find("summary")) for cell in cells]
    assert duels[0].startswith("n=9,000,000 a wins")
    assert duels[1].startswith("n=7,000,000 b wins")


def test_machines_of_one_name_are_named_by_what_differs():
    same = invented.results(invented.duel({"a": 1, "b": 2}))
    kernels = [{**same, "machine": {**same["machine"], "kernel": it}} for it in ("Old", "New")]
    flags = {**kernels[0], "build": {**same["build"], "flags": "-O1", "digest": "0" * 16}}
    page = report(write(kernels[0], "x"), write(kernels[1], "y"), write(flags, "z"))
    names = ["[1] Model A (Old, x)", "[2] Model A (New)", "[3] Model A (Old, z)"]
    assert [text_of(it) for it in by_id(page, "holds").iter("th")][1:-1] == names
    assert [text_of(it) for it in page.iter("h2") if it.get("class") == "machine"] == names


def test_what_differs_in_the_set_up_of_two_runs_is_listed_and_nothing_else():
    before = invented.results(invented.duel({"a": 1, "b": 2}))
    after = {**before, "machine": {**before["machine"], "isa": "portable"}, "started": "later"}
    after["plan"] = {**before["plan"], "arguments": ["--isa", "portable"]}
    page = report(write(before, "x"), write(after, "y"))
    rows = [(text_of(row[0]), text_of(row[2])) for row in rows_in(page, "differences")]
    assert rows == [("instruction set", "portable"), ("options", "--isa portable")]
    assert text_of(by_id(report("x", "x"), "differences")).startswith("Nothing")


def test_a_flip_is_not_hidden_by_agreement_at_another_size_in_its_cache_level():
    first, second = {"a": 1, "b": 2}, {"a": 2, "b": 1}
    here = [(100_000, first), (300_000, first)]
    there = [(110_000, second), (290_000, first)]
    assert side_by_side(here, there)[1] == [
        ("within L3, n=100,000 / 110,000", "flips"),
        ("within L3, n=300,000 / 290,000", "holds"),
    ]
    assert side_by_side(here, there[:1])[1] == [("within L3, n=100,000 / 110,000", "flips")]


def test_nearly_equal_sizes_are_matched_across_the_end_of_a_cache():
    first, second = {"a": 1, "b": 2}, {"a": 2, "b": 1}
    last_cache = invented.TEMPLATE["machine"]["caches"][-1]["bytes"]
    fills_it = last_cache // invented.duel(first)["nominal_item_bytes"]
    below, above = fills_it - 9, fills_it + 9
    outcomes = side_by_side([(below, first)], [(above, second), (3 * above, second)])[1]
    assert outcomes == [(f"n={below:,} / {above:,}", "flips")]


def test_a_flip_between_two_machines_is_not_hidden_by_a_third():
    first, second = {"a": 1, "b": 2}, {"a": 2, "b": 1}
    sizes = [(50_000, 100_000), (100_000, 300_000), (60_000, 250_000)]
    outcomes = side_by_side(*([(small, first), (large, second)] for small, large in sizes))[1]
    assert [title for title, outcome in outcomes if outcome == "flips"] == ["n=100,000"]


def test_a_flip_is_not_hidden_by_a_repeat_of_its_size():
    first, second = {"a": 1, "b": 2}, {"a": 2, "b": 1}
    outcomes = side_by_side([(100, first)], [(100, second), (100, first)])[1]
    assert outcomes == [("n=100", "flips"), ("n=100", "holds")]


def test_files_of_one_machine_and_build_merge_into_one_sweep():
    small, large = invented.duel({"a": 1, "b": 2}, n=10), invented.duel({"a": 2, "b": 1}, n=20)
    page = report(write(invented.results(large), "1"), write(invented.results(small), "2"))
    assert not by_class(page, "machines")
    assert "The lead passes from a to b between n=10 and 20." in text_of(page)


def two_runs(**changes):
    before, after = invented.duel({"a": 111, "b": 222}), invented.duel({"a": 888, "b": 777})
    after |= {**changes, "params": after["params"] | changes.get("params", {})}
    return write(invented.results(before), "before"), write(invented.results(after), "after")


@pytest.mark.parametrize("changes", [{}, {"seed": 9}, {"params": {"n": 7}}, {"scenario": "sparse"}])
def test_the_summary_shows_each_file_that_timed_a_pattern(changes):
    first, second = call("summary", *two_runs(**changes)).stdout.split("after: Model A")
    assert first.startswith("before: Model A")
    assert ("111 ns" in first, "777 ns" in second) == (True, True)


@pytest.mark.parametrize("changes", [{}, {"seed": 9}])
def test_a_repeated_run_stands_beside_the_first_in_the_report(changes):
    page = report(*two_runs(**changes))
    names = [text_of(it) for it in page.iter("h2") if it.get("class") == "machine"]
    assert names == ["[1] Model A (before)", "[2] Model A (after)"]
    assert [text_of(row[-1]) for row in verdict_rows(page)] == ["flips"]
    assert len(by_class(page, "overview")) == 2


def test_files_of_other_patterns_make_one_summary_and_each_says_if_it_is_unfinished():
    other = invented.results({**invented.duel({"a": 5, "b": 6}), "pattern": "pool"})
    done = call("summary", two_runs()[0], write({**other, "complete": False}, "other"))
    assert done.stdout.startswith("before and other: Model A")
    assert done.stdout.count("Summary") == 1
    assert "--resume -o other`" in done.stderr
