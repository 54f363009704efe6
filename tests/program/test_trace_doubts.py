"""What is said of a trace's reading, and that the advice works when it is followed."""

import random
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from driver import ROOT, call, is_sanitized, race, read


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


def cures_in(done):
    found = re.findall(r"--(?:columns|decimal) (?:'[^']*'|\S*[^\s.])|--one-recording", done.stderr)
    return [shlex.split(cure) for cure in found if cure != "--columns as"]


def advice_in(done):
    return cures_in(done)[-1]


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


LEVEL = {
    "y up": (table("frame,id,x,y,z", "{},{},{},0,{}"), ()),
    "y up, other names": (table("tick,id,PosX,PosY,PosZ", "{},{},{},0,{}"), ()),
    "y up, no header": (table("", "{},{},({}, 0.5, {})"), ()),
    "y up, id chosen": (table("frame,who,x,y,z", "{},{},{},0,{}"), ("--columns", "id=who")),
    "x up": (table("frame,id,x,y,z", "{0},{1},0,{3},{2}"), ()),
}


@pytest.mark.parametrize("form", LEVEL)
def test_an_axis_that_never_varies_is_the_height(form):
    content, options = LEVEL[form]
    done = replay(content, *options)
    assert pairs(done) == pairs(replay(CLEAN))
    assert f"Since {form[0]} never varies, it is the height" in done.stderr
    assert "Warning" not in done.stderr


def test_history_keeps_the_axes_of_a_y_up_game():
    seen = pairs(replay("frame,id,x,y,z\n1,1,2,0,3\n1,2,4,0,5\n", pattern="history"))
    assert seen == ["1,1,0,2,0,3", "1,2,0,4,0,5"]


JUMPING = [(*row, row[0] % 5 * 4) for row in WALK]
IN_MILLIMETRES = [(*row[:2], *(round(float(it) * 1000) for it in row[2:])) for row in WALK]
BY_THREAD = sorted(WALK, key=lambda row: row[1] // 6)
# The first cure that each refusal names is the right one.
AMBIGUOUS = {
    "id first": (table("", "{1} {0} {2} {3}"), ()),
    "id first, with z": (table("", "{1} {0} {2} {3} 1.8"), ()),
    "id first, y named": (table("", "{1} {0} {2} 0 {3}"), ("--columns", "y=5")),
    "y up, all jumping": (table("frame,id,x,y,z", "{0},{1},{2},{4},{3}", JUMPING), ()),
    "y up, a heading with a space": (
        table("frame,who is it,x,y,z", "{0},{1},{2},{4},{3}", JUMPING),
        ("--columns", "id=who is it"),
    ),
    "y up, a row without z": (table("frame,id,x,y,z\n0,99,1,0,", "{},{},{},0,{}"), ()),
    "a block for each thread": (table("frame,id,x,y", "{},{},{},{}", BY_THREAD), ()),
}


@pytest.mark.parametrize("form", AMBIGUOUS)
def test_an_ambiguous_trace_is_refused_and_each_cure_is_obeyed(form):
    content, options = AMBIGUOUS[form]
    right = pairs(replay(CLEAN))
    refusal = replay(content, *options, status=2)
    assert not refusal.stdout
    first, *others = cures_in(refusal)
    assert pairs(replay(content, *first)) == right
    for other in others:
        assert pairs(replay(content, *other)) != right


def test_a_refused_trace_leaves_no_results():
    Path("moves.txt").write_text(AMBIGUOUS["y up, all jumping"][0])
    call("run", "--trace", "moves.txt", "-o", "results.json", status=2)
    assert not Path("results.json").exists()


def test_chosen_axes_are_obeyed_even_if_one_never_varies():
    content = table("", "0,0,{},{},{},0,{}")
    done = replay(content, "--columns", "frame=3,id=4,x=5,y=6,z=7")
    assert pairs(done) == pairs(replay(table("frame,id,x,y", "{},{},{},0")))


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
    refusal = replay("# who frame east north\n1 9 0 0\n", status=2)
    assert cures_in(refusal) == [["--columns", "frame=2,id=1"], ["--columns", "frame=1,id=2"]]


def test_units_above_each_other_concern_only_collision():
    far_corners = "frame,id,x,y,z\n1,8,0,0,0\n1,9,99,99,0\n"
    for x, y in [(4.1, 4.1), (3.5, 4.7), (4.6, 3.4)]:
        tower = far_corners + f"1,1,4,4,0\n1,2,{x},{y},3\n"
        y_up, z_up = cures_in(replay(tower, status=2))
        assert pairs(replay(tower, *y_up)) == []
        assert pairs(replay(tower, *z_up)) == ["1,1,2"]
    assert pairs(replay(tower, "--set", "radius=5")) == ["1,1,2"]
    assert len(pairs(replay(tower, pattern="history"))) == 4


def test_units_on_one_line():
    assert "y never varies" in replay(table("frame,id,x,y", "{},{},{},0")).stderr


@pytest.mark.parametrize("time", ["{0}.{1:02}", "{0}{1:02}"])
def test_a_time_for_each_row_is_refused(time):
    content = table("time,id,x,y", time + ",{1},{2},{3}", WALK[12:])
    refusal = replay(content, status=2)
    assert "a time of its own" in refusal.stderr
    assert "468 frames" in replay(content, *advice_in(refusal)).stderr


@pytest.mark.parametrize("second", ["{},10{},{},{}", "1{},10{},{},{}", "{}.5,{},{},{}"])
@pytest.mark.parametrize("late", [0, 1])
def test_two_matches_are_refused(second, late):
    first = [*WALK[:11], *WALK[12 : 12 + late], WALK[11], *WALK[12 + late :]]
    content = table("time,id,x,y", "{},{},{},{}", first) + table("", second)
    assert "line 483: the frames start again" in replay(content, status=2).stderr


@pytest.mark.parametrize("header", ["frame,id,x,y", "# frame,id,x,y"])
@pytest.mark.parametrize("rows", [[*WALK[:2], WALK[12]], sorted(WALK, key=lambda row: row[1])])
def test_two_files_with_other_ids_are_refused_whatever_their_size_and_order(header, rows):
    content = table(header, "{},{},{},{}", rows) + table(header, "{},10{},{},{}", rows)
    assert f"line {len(rows) + 3}: the frames start again" in replay(content, status=2).stderr


def test_a_file_for_each_unit_is_one_recording():
    parts = [[row for row in WALK if row[1] == unit] for unit in range(12)]
    content = "".join(table("frame,id,x,y", "{},{},{},{}", part) for part in parts)
    assert pairs(replay(content)) == pairs(replay(CLEAN))


@pytest.mark.parametrize(("mark", "name"), [(".", "comma"), (",", "point")])
def test_marks_that_may_separate_thousands(mark, name):
    content = table("frame;id;x;y", "{};{};{:,};{:,}", IN_MILLIMETRES).replace(",", mark)
    radius = ("--set", "radius=1000")
    as_decimals, as_thousands = cures_in(replay(content, *radius, status=2))
    assert as_thousands == ["--decimal", name]
    right = pairs(replay(table("frame;id;x;y", "{};{};{};{}", IN_MILLIMETRES), *radius))
    assert pairs(replay(content, *radius, *as_thousands)) == right
    assert pairs(replay(content, *radius, *as_decimals)) != right


def test_three_decimals_in_a_whole_column_are_plain():
    assert "Warning" not in replay("0;1;-1.477;25.000;0\n0;2;-1.400;25.100;0\n").stderr


def test_a_number_with_both_marks():
    content = "frame;id;x;y\n1.000;1.001;-1.234.567,5;1,25\n"
    assert "--decimal comma" in replay(content, status=2).stderr
    seen = pairs(replay(content, "--decimal", "comma", pattern="history"))
    assert seen == ["1000,1001,0,-1234567.5,1.25,0"]
    assert "x '1.5' has another" in replay("0;1;1.5;3\n", "--decimal", "comma", status=2).stderr


def test_the_format_reaches_every_later_step():
    Path("moves.txt").write_text(table("frame;id;x;y", "{};{};{:,};{:,}", IN_MILLIMETRES[::-1]))
    form = ("--decimal", "point", "--one-recording")
    duel = race("pool", "--trace", "moves.txt", "--variant", "dense", *form)[1]["duels"][0]
    assert " ".join(form) in duel["command"]
    call("analyze", "--into", "results.json", "--trace", "moves.txt")
    cache = read("results.json")["duels"][0]["entries"][0]["cache"]
    assert cache["instructions_per_frame"] or is_sanitized()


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


@pytest.mark.parametrize("last", ["2026-12-31", "31.12.2026", "1.4.2", "E", "-", "7", '"open'])
def test_a_last_row_is_whole_whatever_stands_in_a_column_that_is_not_read(last):
    content = table("frame,id,x,y,note", "{},{},{},{},0.25").removesuffix("0.25\n") + last
    done = replay(content, pattern="history")
    assert done.stdout == replay(CLEAN, pattern="history").stdout
    assert "Warning" not in done.stderr


def test_decimal_commas_between_commas_are_named_as_the_cause():
    assert "decimal commas" in replay("frame,id,x,y\n0,1,1,5,2,5\n0,2,3,5,4,5\n", status=2).stderr
