"""What traces make the patterns do, and `replay`."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from driver import ROOT, call, entries, patterns, race, seeded
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import cKDTree

VARIANTS = [
    variant["name"] for variant in patterns()["collision"]["variants"] if not variant["missing"]
]
CLEAN = "frame,id,x,y\n5,30,0,0\n5,4,0.5,0\n5,9,7,7\n8,9,0,0.5\n8,30,0,0\n"


def replay(path, *options, **more):
    return call("replay", "collision", "--trace", path, *options, **more)


def pairs(path, *options):
    header, *rows = replay(path, *options).stdout.splitlines()
    assert header == "frame,a,b"
    return [tuple(map(int, row.split(","))) for row in rows]


def save(text):
    Path("moves.txt").write_bytes(text.encode())
    return "moves.txt"


def answers(pattern, path, *options):
    return call("replay", pattern, "--trace", path, *options).stdout.splitlines()


def test_manager_finds_those_who_are_there_and_misses_those_who_have_left():
    assert answers("manager", save(CLEAN)) == [
        "frame,id,found",
        *("5,4,1", "5,9,1", "5,30,1"),
        *("8,4,0", "8,9,1", "8,30,1"),
    ]


def test_pool_keeps_each_object_for_as_long_as_its_unit_stays():
    stays = "1,a,0,0\n1,b,0,0\n2,a,0,0\n3,a,0,0\n3,b,0,0\n4,b,0,0\n"
    assert answers("pool", save(stays)) == ["frame,id,frames_left", "1,a,2", "2,a,1", "3,b,1"]


def test_history_rewinds_along_the_recorded_path_across_gaps_and_reused_actors():
    rows = [f"{frame},{frame // 40},{frame},{-2 * frame},5" for frame in range(0, 80, 2)]
    header, *seen = answers("history", save("\n".join(rows)), "--set", "frame_ms=10")
    assert header == "frame,id,time_ms,x,y,z"
    assert len(seen) == len(rows)
    for frame, unit, time_ms, *position in (map(float, line.split(",")) for line in seen):
        assert max(400 * unit, 10 * frame - 300) <= time_ms <= max(400 * unit, 10 * frame - 20)
        assert position == pytest.approx([time_ms / 10, -time_ms / 5, 5])


def test_one_trace_drives_four_patterns_and_all_their_variants_agree():
    duels = race("--trace", ROOT / "examples/skirmish.csv")[1]["duels"]
    assert [duel["pattern"] for duel in duels] == ["manager", "collision", "pool", "history"]
    for duel in duels:
        assert duel["verification"]["frames"] == 40
        assert len({entry["digest"] for entry in duel["entries"] if entry["digest"]}) == 1
        assert sum(entry["status"] == "ok" for entry in duel["entries"]) >= 4


coordinates = st.one_of(
    st.integers(-12, 12).map(lambda quarters: quarters * 1.25),
    st.floats(-16, 16, width=32),
    st.floats(allow_nan=False, allow_infinity=False, width=32),
)
rows = st.dictionaries(
    st.tuples(st.integers(0, 3), st.integers(0, 25)),
    st.tuples(coordinates, coordinates),
    min_size=1,
    max_size=80,
)


@seeded
@given(rows)
def test_every_variant_gives_the_pairs_of_numpy(table):
    expected = []
    with np.errstate(over="ignore", under="ignore"):
        for (frame, a), (same_frame, b) in itertools.combinations(sorted(table), 2):
            dx, dy = np.float32(table[frame, a]) - np.float32(table[same_frame, b])
            if frame == same_frame and dx * dx + dy * dy < np.float32(25):
                expected.append((frame, a, b))
    lines = (f"{f},{i},{x!r},{y!r}\n" for (f, i), (x, y) in sorted(table.items()))
    path = save("frame,id,x,y\n" + "".join(lines))
    for variant in VARIANTS:
        assert pairs(path, "--variant", variant, "--set", "radius=5") == expected


def test_a_pile_with_more_pairs_than_expected_is_answered_whole():
    path = save("".join(f"0,{unit},1,1\n" for unit in range(200)))
    for variant in VARIANTS:
        assert len(set(pairs(path, "--variant", variant))) == 200 * 199 // 2


def walkers():
    """As pedestrian data sets are published: tabs, no header, ids spelled 1.0, every tenth frame,
    long gaps, and a few people at a time who each cross the scene once."""
    draw = np.random.default_rng(1)
    rows = []
    for unit in range(1, 301):
        arrival = int(draw.integers(400)) + 1000 * (unit % 3)
        start, step = draw.uniform(0, 8, 2), draw.uniform(-0.5, 0.5, 2)
        for age in range(draw.integers(2, 25)):
            rows.append((780 + 10 * (arrival + age), unit, *np.round(start + age * step, 2)))
    return save("".join("{}\t{:.1f}\t{:.2f}\t{:.2f}\n".format(*row) for row in sorted(rows)))


def test_a_crowd_of_walkers_gives_the_pairs_of_a_k_d_tree():
    path = walkers()
    table = np.loadtxt(path)
    frames = np.unique(table[:, 0])
    expected = []
    for frame in frames:
        present = table[table[:, 0] == frame]
        for pair in cKDTree(present[:, 2:]).query_pairs(1.2345):
            expected.append((int(frame), *sorted(int(present[i, 1]) for i in pair)))
    assert len(expected) > 100
    for variant in VARIANTS:
        assert pairs(path, "--variant", variant, "--set=radius=1.2345") == sorted(expected)

    duel = race("collision", "--trace", path, "--set", "radius=1.2345")[1]["duels"][0]
    assert duel["verification"]["count"] == len(expected)
    assert duel["items_per_frame"] == pytest.approx(len(table) / len(frames))
    assert all(entries(duel)[it]["frames_per_sample"] % len(frames) == 0 for it in VARIANTS)
    call("report", "results.json", "-o", "report")
    assert Path("report/charts/collision-trace-time.png").exists()
