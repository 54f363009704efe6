"""`compare` on simulated misses, and on entries that have vanished."""

import copy

import pytest
from driver import call, duel_file, read, write

WALK = """
static void *create(struct cd_duel *duel) { return calloc(cd_size(duel), STRIDE); }
static void frame(void *state, struct cd_duel *duel) {
    for (size_t i = 0; i < cd_size(duel); i++) ((char *)state)[i * STRIDE]++;
}
static void answer(const void *state, struct cd_duel *duel) {
    cd_answer_bytes(duel, "a", state, 1);
}
CD_CASE(walk, a, .create = create, .frame = frame, .answer = answer);
CD_CASE(walk, b, .create = create, .frame = frame, .answer = answer);
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    source = duel_file(WALK, folder / "walk.c")
    found = []
    for stride in (16, 16, 20):
        options = ("--cflags", f"-DSTRIDE={stride}", "--n", "5k,9k", "--caches", "L1=16K,L2=1M")
        call("analyze", "--add", source, *options, "-o", folder / "a.json")
        found.append(read(folder / "a.json"))
    return found


def compare(old, new, *options, status=0):
    return call("compare", write(old, "old.json"), write(new, "new.json"), *options, status=status)


def test_the_same_code_passes_the_strictest_gate(runs):
    done = compare(runs[0], runs[1], "--fail-on-misses", "0", "--fail-on-vanished")
    assert "Simulated in both: 4. With more misses: 0." in done.stdout


def test_more_misses_fail_it_and_fewer_do_not(runs):
    done = compare(runs[0], runs[2], "--fail-on-misses", "10", status=1)
    assert "a: simulated misses per frame, L1 from 1,25" in done.stdout
    assert "(+25%); a regression" in done.stdout
    assert "4 regressions" in done.stderr
    compare(runs[0], runs[2], "--fail-on-misses", "30%")
    compare(runs[0], runs[2])
    compare(runs[2], runs[0], "--fail-on-misses", "0")


def test_a_gate_that_could_not_fail_is_an_error(runs):
    other = copy.deepcopy(runs[2])
    for duel in other["duels"]:
        duel["cache_model"]["levels"][0]["ways"] += 1
    done = compare(runs[0], other, "--fail-on-misses", "10", status=2)
    assert "simulated different caches" in done.stderr
    assert "--caches" in done.stderr
    assert "percentage" in compare(runs[0], runs[0], "--fail-on-misses", "-1", status=2).stderr


@pytest.mark.parametrize("change", ["entry", "duel", "skipped", "failed"])
def test_what_has_vanished_fails_only_its_own_gate(runs, change):
    new = copy.deepcopy(runs[0])
    if change == "duel":
        new["duels"].pop()
    elif change == "entry":
        new["duels"][0]["entries"].pop()
    else:
        new["duels"][0]["entries"][1].update(status=change, reason="why", cache=None)
    compare(runs[0], new, "--fail-on-misses", "10", status=int(change == "failed"))
    assert "only in OLD" in compare(runs[0], new, "--fail-on-vanished", status=1).stdout
    compare(new, runs[0], "--fail-on-vanished")
