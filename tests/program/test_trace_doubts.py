"""What is said of a trace's reading, and that the advice works when it is followed."""

import random
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from driver import ROOT, call, race


def walk():
    """Rows of frame, id, x and y: twelve people cross a yard in forty frames."""
    draw = random.Random(3)
    starts = [[draw.uniform(0, 8) for _ in range(4)] for _ in range(12)]
    return [
        (frame, unit, f"{x + (to_x - x) * frame / 40:.3f}", f"{y + (to_y - y) * frame / 40:.3f}")
        for frame in range(40)
        for unit, (x, y, to_x, to_y) in enumerate(starts)
    ]


WALK = walk()


def table(header, template, rows=WALK):
    return "".join(f"{line}\n" for line in [header, *(template.format(*row) for row in rows)])


CLEAN = table("frame,id,x,y", "{},{},{},{}")


def replay(content, *options, pattern="collision", **more):
    Path("moves.txt").write_text(content)
    return call("replay", pattern, "--trace", "moves.txt", *options, **more)


def pairs(done):
    return done.stdout.splitlines()[1:]


def advice_in(done):
    return shlex.split(re.findall(r"--columns (?:'[^']*'|\S*[^\s.])", done.stderr)[-1])


def test_every_command_says_what_it_read():
    said = "Trace: 40 frames and 12 units in 480 rows. Columns: frame=3 'Tick', id=1, x=4, y=2.\n"
    assert replay(table("id,y,Tick,x", "{1},{3},{0},{2}")).stderr == said
    selectors = ("pool", "--trace", "moves.txt", "--variant", "dense")
    assert call("check", *selectors).stderr.startswith(said)
    assert race(*selectors)[0].stderr.startswith(said)


HILLY = [(*row, float(row[2]) / 2) for row in WALK]
SOUND = {
    "no header": table("", "{} {} {} {}"),
    "by id": table("", "{} {} {} {}", sorted(WALK, key=lambda row: row[1])),
    "shuffled": table("", "{} {} {} {}", random.Random(1).sample(WALK, len(WALK))),
    "no last line end": CLEAN.rstrip(),
    "one height": table("frame,id,x,y,z", "{},{},{},{},90"),
    "heights of people": table("", "{0},{1},{2},{3},1.{1}"),
    "hilly ground": table("frame,id,x,y,z", "{},{},{},{},{}", HILLY),
    "milliseconds": table("time,id,x,y", "{}00,{},{},{}"),
    "respawns": table("time,id,x,y", "{}.5,{},{},{}", [r for r in WALK if r[0] % 20 < r[1] + 2]),
    "rows a frame late": table(
        "", "{} {} {} {}", [*WALK[:100], *WALK[101:115], WALK[100], *WALK[115:]]
    ),
    "a comment of four words": table("# first frame is 0", "{} {} {} {}"),
    "the example": (ROOT / "examples/skirmish.csv").read_text(),
}


@pytest.mark.parametrize("form", SOUND)
def test_a_sound_file_gets_no_warning(form):
    assert "Warning" not in replay(SOUND[form]).stderr


JUMPING = [(*row, row[0] % 5 * 4) for row in WALK]
DOUBTFUL = {
    "id first": (table("", "{1} {0} {2} {3}"), (), "makes more sense as id, frame"),
    "id first, with z": (table("", "{1} {0} {2} {3} 1.8"), (), "--columns frame=2,id=1."),
    "id first, y named": (table("", "{1} {0} {2} 0 {3}"), ("--columns", "y=5"), "more sense"),
    "y up": (table("frame,id,x,y,z", "{},{},{},0,{}"), (), "y never varies"),
    "y up, other names": (table("tick,id,PosX,PosY,PosZ", "{},{},{},0,{}"), (), "--columns y=z."),
    "y up, no header": (table("", "{},{},({}, 0.5, {})"), (), "--columns y=z."),
    "y up, numbered": (
        table("", "0,0,{},{},{},0,{}"),
        ("--columns", "frame=3,id=4,x=5,y=6,z=7"),
        "y never varies",
    ),
    "y up, a heading with a space": (
        table("frame,who is it,x,y,z", "{},{},{},0,{}"),
        ("--columns", "id=who is it"),
        "y never varies",
    ),
    "y up, all jumping": (table("frame,id,x,y,z", "{0},{1},{2},{4},{3}", JUMPING), (), "ignores z"),
    "x up": (table("frame,id,x,y,z", "{0},{1},0,{3},{2}"), (), "x never varies"),
}


@pytest.mark.parametrize("form", DOUBTFUL)
def test_a_doubtful_reading_has_a_warning_whose_cure_gives_the_right_pairs(form):
    content, options, cause = DOUBTFUL[form]
    right = pairs(replay(CLEAN))
    doubtful = replay(content, *options)
    assert cause in doubtful.stderr
    assert doubtful.stderr.count("Warning") == 1
    assert pairs(doubtful) != right
    cured = replay(content, *advice_in(doubtful))
    assert pairs(cured) == right
    assert "Warning" not in cured.stderr


REFUSED = {
    "no known heading": (table("a,b,c,d", "{},{},{},{}"), ()),
    "one unknown heading": (table(",frame,who,x,y", "0,{},{},{},{}"), ()),
    "one named, one unknown": (table("when,who,x,y", "{},{},{},{}"), ("--columns", "frame=when")),
    "two that could be twice": (table("frame,id,x,y,X,Y", "{},{},{},{},0,0"), ()),
    "a heading that is not there": (CLEAN, ("--columns", "id=player")),
    "a heading, and no header": (table("", "{},{},{},{}"), ("--columns", "x=east")),
    "six columns": (table("", "{},{},{},{},0,0"), ()),
    "a vector of unknown name": (table("frame,id,where", "{},{},({}, {})"), ()),
    "times that are called frames": (table("frame,id,x,y", "{}.5,{},{},{}"), ()),
    "id before time": (table("", "{1},{0}.5,{2},{3}"), ()),
}


@pytest.mark.parametrize("form", REFUSED)
def test_the_advice_in_a_refusal_works(form):
    content, options = REFUSED[form]
    refusal = replay(content, *options, status=2)
    assert pairs(replay(content, *advice_in(refusal))) == pairs(replay(CLEAN))


def test_names_before_frames_are_refused_with_the_cure():
    assert advice_in(replay("bo,1,0,0\n", status=2)) == ["--columns", "frame=2,id=1"]


def test_a_comment_that_puts_the_id_first_is_not_ignored():
    assert "--columns frame=2,id=1" in replay("# who frame east north\n1 9 0 0\n").stderr


def test_units_above_each_other_concern_only_collision():
    far_corners = "frame,id,x,y,z\n1,8,0,0,0\n1,9,99,99,0\n"
    for x, y in [(4.1, 4.1), (3.5, 4.7), (4.6, 3.4)]:
        tower = far_corners + f"1,1,4,4,0\n1,2,{x},{y},3\n"
        assert "collision ignores z" in replay(tower).stderr
    assert "Warning" not in replay(tower, "--set", "radius=5").stderr
    assert "Warning" not in replay(tower, pattern="history").stderr


def test_units_on_one_line():
    assert "y never varies" in replay(table("frame,id,x,y", "{},{},{},0")).stderr


@pytest.mark.parametrize("time", ["{0}.{1:02}", "{0}{1:02}"])
def test_a_time_for_each_row_is_doubted(time):
    content = table("time,id,x,y", time + ",{1},{2},{3}", WALK[12:])
    assert "a time of its own" in replay(content).stderr


@pytest.mark.parametrize("second", ["{},10{},{},{}", "1{},10{},{},{}", "{}.5,{},{},{}"])
def test_two_matches_are_doubted_and_the_summary_says_so(second):
    content = table("time,id,x,y", "{},{},{},{}") + table("", second)
    assert replay(content).stderr.count("Warning") == 1
    race("collision", "--trace", "moves.txt", "--variant", "naive")
    assert "start again at line 483" in call("summary", "results.json").stderr


def test_points_that_may_mark_thousands():
    assert "could mark thousands" in replay("0;1;-1.477;-25\n0;2;916;1.737\n").stderr
    assert "Warning" not in replay("0;1;-1.477;25.000;0\n0;2;-1.400;25.100;0\n").stderr


def test_a_radius_that_finds_nothing():
    in_centimetres = table("frame,id,x,y", "{},{},{}e4,{}e4")
    assert "no pairs within the radius of 1." in replay(in_centimetres).stderr
    assert "Warning" not in replay(in_centimetres, "--set", "radius=1e4").stderr


def test_an_engines_log_is_refused_with_a_filter_that_works():
    row = "[2026.05.01-12.00.00:000][{0:3}]LogTemp: Warning: {0},{1},X={2} Y={3} Z=90.000"
    refusal = replay(table("LogInit: Build: 5.4", row), status=2).stderr
    rows = subprocess.check_output([*shlex.split(refusal.split("`")[1]), "moves.txt"], text=True)
    assert pairs(replay(rows)) == pairs(replay(CLEAN))


def test_a_crash_that_leaves_zeros_after_half_a_line():
    done = replay(CLEAN + "40,1,2." + "\0" * 500)
    assert pairs(done) == pairs(replay(CLEAN))
    assert "is cut off" in done.stderr


@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("frame,id,x,y", "{},{},{},{}"),
        ("frame,id,x,y,name", '{},{},{},{},"a b"'),
        ("frame,id,pos", "{},{},({}, {}, 0.00)"),
        ("frame,id,pos", "{},{},X={} Y={} Z=1.25"),
    ],
)
def test_a_log_that_is_cut_off_anywhere_loses_only_its_last_line(header, template):
    whole = table(header, template, WALK[:36])
    start = whole.rindex("\n", 0, -1) + 1
    without_last = replay(whole[:start], pattern="history").stdout
    with_last = replay(whole, pattern="history").stdout
    for end in range(start + 1, len(whole)):
        done = replay(whole[:end], pattern="history")
        is_cut_off = "last line, 37, is cut off" in done.stderr
        assert done.stdout == (without_last if is_cut_off else with_last), whole[start:end]
