"""Traces and `replay`."""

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
# The ETH walking pedestrians, recorded and annotated by Pellegrini, Ess, Schindler and van Gool.
PEDESTRIANS = ROOT.parent / "shared" / "traces" / "biwi_eth.txt"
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


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("30,", "30.0,"),
        CLEAN.upper().rstrip(),
        "\ufeff# a comment\n\n" + CLEAN,
        "\n".join(reversed(CLEAN.splitlines()[1:])),
    ],
)
def test_plain_forms(text):
    assert pairs(save(text)) == [(5, 4, 30), (8, 9, 30)]


def test_64_bit_ids_are_exact():
    text = f"-3,{2**64 - 1},0,0\n-3,{2**64 - 2},0,0\n"
    assert pairs(save(text)) == [(-3, 2**64 - 2, 2**64 - 1)]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no rows"),
        ("frame,id,x,y\n", "no rows"),
        ("id,frame,x,y\n1,2,3,4\n", "line 1: a header must be"),
        ("0,1,2\n", "line 1: expected the 4 columns"),
        ("0 1 2,5 3,5\n", "line 1: expected the 4 columns"),
        ("0,1,2,3\n0,1.5,2,3\n", "line 2: id '1.5'"),
        (f"0,{2**64},2,3\n", "line 1: id"),
        ("0.5,1,2,3\n", "line 1: frame '0.5'"),
        ("0,1,nan,3\n", "line 1: x 'nan'"),
        ("0,1,2,1e39\n", "line 1: y '1e39'"),
        ("0,1,2,3\n1,1,2,3\n0,1,4,5\n", "line 3: id 1 is in frame 0 already, on line 1"),
        ("0,1\0,2,3\n", "zero byte"),
        pytest.param("1" * 70000, "longer than", id="long line"),
    ],
)
def test_a_bad_trace_is_refused_with_its_line(text, complaint):
    done = replay(save(text), status=2)
    assert complaint in done.stderr
    assert not done.stdout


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
    path = save("".join(f"{f},{i},{x!r},{y!r}\n" for (f, i), (x, y) in table.items()))
    for variant in VARIANTS:
        assert pairs(path, "--variant", variant, "--set", "radius=5") == expected


def test_a_pile_with_more_pairs_than_expected_is_answered_whole():
    path = save("".join(f"0,{unit},1,1\n" for unit in range(200)))
    for variant in VARIANTS:
        assert len(set(pairs(path, "--variant", variant))) == 200 * 199 // 2


@pytest.mark.skipif(not PEDESTRIANS.exists(), reason="the ETH pedestrians are not at hand")
def test_real_pedestrians():
    table = np.loadtxt(PEDESTRIANS)
    expected = []
    for frame in np.unique(table[:, 0]):
        present = table[table[:, 0] == frame]
        for pair in cKDTree(present[:, 2:]).query_pairs(1.2345):
            expected.append((int(frame), *sorted(int(present[i, 1]) for i in pair)))
    assert len(expected) == 2083
    for variant in VARIANTS:
        assert pairs(PEDESTRIANS, "--variant", variant, "--set=radius=1.2345") == sorted(expected)

    duel = race("collision", "--trace", PEDESTRIANS, "--set", "radius=1.2345")[1]["duels"][0]
    assert duel["verification"]["count"] == 2083
    assert duel["items_per_frame"] == pytest.approx(5492 / 876)
    assert all(entries(duel)[variant]["frames_per_sample"] % 876 == 0 for variant in VARIANTS)
    call("report", "results.json", "-o", "report")
    assert Path("report/charts/collision-trace-time.png").exists()
