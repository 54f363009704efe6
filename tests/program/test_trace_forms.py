"""Traces as people really save them."""

import csv
import gzip
import io
import lzma
import random
from pathlib import Path

import pytest
from driver import call, race, seeded
from hypothesis import given
from hypothesis import strategies as st

CLEAN = "frame,id,x,y\n5,30,0,0\n5,4,0.5,0\n5,9,7,7\n8,9,0,0.5\n8,30,0,0\n"
HEADER, *ROWS = CLEAN.splitlines()
BARE = "\n".join(ROWS) + "\n"
ANSWER = ["5,4,30", "8,9,30"]


def replay(content, *options, **more):
    Path("moves.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return call("replay", "collision", "--trace", "moves.txt", *options, **more)


def pairs(content, *options):
    return replay(content, *options).stdout.splitlines()[1:]


def rearranged(header, template):
    return "\n".join([header, *(template.format(*row.split(",")) for row in ROWS)])


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "bare decimal commas": BARE.replace(",", " ").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("0.5", '"0,5"'),
    "bom": "\ufeff" + CLEAN,
    "utf-16 le": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16 be": ("\ufeff" + BARE).encode("utf-16-be"),
    "latin-1 title": ("Aréna\n" + CLEAN).encode("latin-1"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "quotes": rearranged('"frame","id","x","y"', '"{}","{}","{}","{}"'),
    "quoted line ends": rearranged("frame,id,note,x,y", '{},{},"a,\n\n""b""",{},{}'),
    "title": "Match 7, frame by frame,,,\n2026 12 25\n,,,\nsep=,\n" + CLEAN,
    "title and no header": "Arena capture\n\n" + BARE,
    "comments": "# frame, id, x and y follow\n" + CLEAN.replace("8,9", '// "half\n#1,2,3,4\n8,9'),
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "no header": BARE,
    "no header, with z": BARE.replace("\n", ",1.5\n"),
    "numpy": rearranged("# id frame x y", "{1}.000e+00 {0}.000000000000000000e+00 {2}e0 {3}"),
    "capitals": CLEAN.upper(),
    "usual names": rearranged("pos_y,SteamID,Pos X (m),tick", "{3},{1},{2},{0}"),
    "extra columns": rearranged(",name,Entity,time,frame,x,y,z", "0,Bo,{1},0.1,{0},{2},{3},9"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "whole numbers with a point": rearranged(HEADER, "{}.0,{}.00,{},{}"),
    "any order": "\n".join([HEADER, *reversed(ROWS)]),
    "joined files": CLEAN.replace("8,9", HEADER + "\n8,9"),
    "joined files with marks": "\ufeff" + CLEAN.replace("8,9", "\ufeff" + HEADER + "\n8,9"),
    "row of units": rearranged('"frame","id","x","y"\n"","","m","m"\n,,[cm],[cm]', "{},{},{},{}"),
    "joined rows of units": CLEAN.replace("8,9", HEADER + "\n-,-,m,m\n8,9"),
    "units after a slash": rearranged("# 25 fps\n# id frame x/m y/m", "{1} {0} {2} {3}"),
    "units after a name": rearranged("frame_ms,t_s,id,pos_x_cm,Y m", "16,{},{},{},{}"),
    "header in a comment": rearranged("# particle frame px py", "{1} {0} {2} {3}"),
    "a comment that is no header": "# frame particle east north\n" + BARE.replace(",", " "),
    "unity": rearranged("frame,id,position", "{},{},({}, {}, 0.00)"),
    "unity, quoted": rearranged("frame,id,position (m)", '{},{},"({}, {}, 0.00)"'),
    "unity, no header": rearranged("", "{},{},({}, {}, 0.00)"),
    "unity, spaces": rearranged("", "{} {} ({}, {})"),
    "unity, tabs": rearranged("", "{}\t{}\t({}, {})"),
    "unity, frame count": rearranged("frameCount,id,pos", "{},{},({}, {})"),
    "zeros at the end": CLEAN + "\0" * 70000,
    "unity, three headings": rearranged("frame,id,x,y,z", "{},{},({}, {}, 0.00)"),
    "unity, german": rearranged("frame;id;pos", "{};{};({}, {}, 0.00)").replace(".", ","),
    "unity mathematics": rearranged("frame\tid\tpos", "{}\t{}\tfloat3({}f, {}f, 0f)"),
    "godot": rearranged("frame,id,global_position", "{},{},Vector2({}, {})"),
    "unreal": rearranged("Frame,Actor,Location", "{},{},X={} Y={} Z=90.000"),
    "unreal, spaces": rearranged("Frame Actor Location", "{} {} X={} Y={} Z=90.000"),
    "unreal, exported": rearranged("Location,Frame,Actor", "(X={2},Y={3},Z=1.0),{0},{1}"),
    "numpy arrays": rearranged("frame,id,pos", "{},{},[ {}  {} ]"),
    "more vectors": rearranged("frame,vel,id,rot,pos", "{},(1, 2),{},(0, 0, 0, 1),({}, {}, 0)"),
    "a vector that is not needed": rearranged("frame,id,vel,x,y", "{},{},(1, 2, 3),{},{}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_answer(form):
    done = replay(FORMS[form])
    assert done.stdout.splitlines()[1:] == ANSWER
    assert "2 frames and 3 units in 5 rows" in done.stderr
    assert "Warning" not in done.stderr


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (rearranged("frame,id,X,Y,Z", "{},{},{},99,{}"), "x=X,y=Z"),
        (rearranged("when;who;east;north", "{};{};{};{}"), "frame=when,id=WHO,x=east,y=north"),
        (rearranged("a,b,c,d", "{3},{2},{1},{0}"), "frame=4,id=3,x=2,y=1"),
        (rearranged("", "7,7,{},{},{},{}"), "frame=3,id=4,x=5,y=6"),
        (rearranged("tick,frame,id,x,y", "{},1,{},{},{}"), "frame=1"),
        (rearranged("frame,id,pos_x,pos_y,pos_z", "{},{},{},99,{}"), "y=z"),
        (rearranged("", "{},{},({}, 99, {})"), "y=z"),
        (rearranged("frame,id,a,b", "{},{},(9, 9),({}, {})"), "x=b.x,y=b.y"),
        (rearranged("frame,id,v,a,b", '{},{},"(9, 9)",{},{}'), "x=4,y=5"),
    ],
)
def test_columns_can_be_named_or_numbered(content, columns):
    assert pairs(content, "--columns", columns) == ANSWER


@pytest.mark.parametrize(
    ("header", "early", "late"),
    [
        ("time,id,x,y", "0.00", "0.02"),
        ("Time (s),id,x,y", "1", "1.5"),
        ("", "-0.5", "1e-3"),
        ("timestamp,id,x,y", "1798540000.25", "1798540001"),
        ("seconds;id;x;y", "9,980", "10,000"),
    ],
)
def test_each_distinct_time_is_a_frame(header, early, late):
    separator = ";" if ";" in header else ","
    rows = [[{"5": early, "8": late}[row[0]], *row.split(",")[1:]] for row in reversed(ROWS)]
    done = replay("\n".join([header, *map(separator.join, rows)]))
    assert done.stdout.splitlines()[1:] == ["0,4,30", "1,9,30"]
    assert "Each distinct time is a frame" in done.stderr
    assert "Warning" not in done.stderr


def test_standard_input():
    done = call("replay", "collision", "--trace", "-", input=CLEAN)
    assert done.stdout.splitlines()[1:] == ANSWER


def test_64_bit_ids_are_exact():
    assert pairs(f"-3,{2**64 - 1},0,0\n-3,{2**64 - 2}.0,0,0\n") == [f"-3,{2**64 - 2},{2**64 - 1}"]


@pytest.mark.parametrize(
    ("given_id", "printed"),
    [
        ("007", "007"),
        ("12e5", "12e5"),
        ("-4.0", "-4"),
        (str(2**64), str(2**64)),
        ("#1", "#1"),
        ("플레이어", "플레이어"),
        ('"Ana, ""first"""', '"Ana, ""first"""'),
        ("=1+1", '"\'=1+1"'),
    ],
)
def test_text_ids_stay_text(given_id, printed):
    assert pairs(f"id,frame,x,y\n{given_id},1,0,0\n7,1,0,0\n") == [f"1,7,{printed}"]


def test_rows_without_a_position_are_counted():
    done = replay(CLEAN + "9,1,,\n9,2,NaN,1\n9,3,1,NA\n")
    assert done.stdout.splitlines()[1:] == ANSWER
    assert "left out 3 rows of the trace without a position" in done.stderr
    duel = race("collision", "--trace", "moves.txt", "--variant", "naive")[1]["duels"][0]
    assert any("3 rows" in warning for warning in duel["warnings"])


@pytest.mark.parametrize(
    "content",
    [
        BARE + "9,1,?,?\n",
        CLEAN + "9,1,-nan(ind),-nan(ind)\n",
        rearranged("frame,id,pos\n1,1,null", "{},{},({}, {}, 0)"),
        rearranged("frame,pos,id\n1,,1", "{0},({2}, {3}, 0),{1}"),
        rearranged("frame,id,pos\n1,1,(NaN, NaN, NaN)", "{},{},({}, {}, 0)"),
    ],
)
def test_other_ways_to_have_no_position(content):
    done = replay(content)
    assert done.stdout.splitlines()[1:] == ANSWER
    assert "left out 1 row" in done.stderr


def test_float32_that_is_too_coarse_for_the_radius_gives_a_warning():
    far = CLEAN + "9,1,3000000,0\n"
    assert "too coarse for the radius: 1." in replay(far).stderr
    assert "Warning" not in replay(far, "--set", "radius=100").stderr


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "no rows"),
        ("frame,id,x,y\n", "no rows"),
        ("frame,id,x,y\n1,2,,\n", "no rows with a position"),
        ("0,1,2\n", "line 1: expected a table"),
        ("0,1,2\n0,1,2,3\n", "line 1: expected 4 columns, but found 3"),
        (CLEAN + "9,1,0,5,1,5\n", "line 7: expected 4 columns, but found 6"),
        ("0,1,0,5,1,5\n", "line 1: 6 columns and no header"),
        ("0,5,1,0.5,0.5\n1,5,2,0.5,0.5\n", "line 1: with no header, the first column could be"),
        ("a,b,c,d\n" + BARE, "line 1: no heading was recognised as frame"),
        ("frame,who,x,y\n" + BARE, "line 1: no heading was recognised as id"),
        ("\nframe,id,x,pos_x,y\n1,2,3,4,5\n", "line 2: x could be column 3, 'x', or column 4"),
        ("0,1,2,3\n0,1.5,2,3\n", "line 2: id '1.5'"),
        ("0,7.65E+16,2,3\n", "line 1: id '7.65E+16' has lost digits"),
        ("0,,2,3\n", "line 1: the id must have"),
        ("frame,id,x,y\n0.5,1,2,3\n", "line 2: frame '0.5'"),
        ("time,id,x,y\n12:00:01.5,1,2,3\n", "line 2: frame '12:00:01.5'"),
        ("t;id;x;y\n999;1;2;3\n1.001;1;2;3\n", "line 3: the points in the frames could mark"),
        ("frame;id;x;y\n999;1;2;3\n1,000;2;2;3\n", "line 3: the commas in the frames could mark"),
        ("1.7986E+12,1,2,3\n", "line 1: frame '1.7986E+12'"),
        (CLEAN + HEADER + "\n5,4,9,9\n", "The frames start again at line 8"),
        ("t,id,x,y\n0.1,1,0,0\n0.1,1,1,0\n", "log the time with more decimals"),
        (CLEAN + "s,,m,m\n", "line 7: x 'm'"),
        ("frame,id,x,y\n#REF!,#REF!,#REF!,#REF!\n1,2,x,y\n", "line 3: x 'x'"),
        ("frame,id,pos\n1,1,(1, 2, 3)\n1,2,(1, 2)\n", "line 3: expected 5 columns, but found 4"),
        ("frame,id,pos\n1,1,(1,5,2,5)\n", "no heading was recognised as x"),
        ("frame,id,velocity\n1,1,(1, 2)\n", "no heading was recognised as x"),
        ("frame,id,pos\n1,1,V(X=1, Y=2)\n1,2,V(X=1, Z=2)\n", "line 3: x 'V(X=1'"),
        ("0,7,1,(1, 2)\n", "5 columns and no header"),
        ("1,1,(inf, 2)\n", "line 1: x 'inf'"),
        ('{"t": 1, "id": 1, "x": 0, "y": 0}\n' * 2, "this is JSON"),
        ('[\n  {\n    "t": 1,\n    "id": 2\n  }\n]\n', "this is JSON"),
        ('{"map": "dust"}\n' + CLEAN + "9,1\n", "line 8: expected 4 columns"),
        (gzip.compress(CLEAN.encode(), mtime=0), "moves.txt: it is compressed with gzip"),
        (lzma.compress(CLEAN.encode()), "compressed with xz"),
        (b"PK\3\4" + bytes(30), "save the sheet as CSV"),
        (CLEAN.encode("utf-32"), "UTF-32"),
        (CLEAN + "#REF!,1,2,3\n", "line 7: frame '#REF!'"),
        ("0,1,inf,3\n", "line 1: x 'inf'"),
        (CLEAN + "0,1,-Infinity,3\n", "line 7: x '-Infinity'"),
        ("0,1,2,1e39\n", "line 1: y '1e39'"),
        ("0;1;1,234;3\n", "line 1: the commas in the coordinates could mark"),
        ("0;1;1.5;3\n0;2;1,234;3\n", "line 2: x '1,234' has another decimal mark than line 1"),
        ("frame;id;x;y\n0;1;1.234,5;3\n", "line 2: x '1.234,5'"),
        ("0,1,2,3\n1,1,2,3\n0,1.0,4,5\n", "line 3: id 1 is in frame 0 already, on line 1"),
        (CLEAN + '9,"1,0,0\n9,2,0,0\n', "line 7: a quote is never closed"),
        ("0,1\0,2,3\n", "line 1: a zero byte"),
        (CLEAN + "\0\0" + ROWS[0], "line 7: a zero byte"),
        (CLEAN + "UnityEngine.Debug:Log (object)\n", "remove the lines that are not rows"),
        ("frame;id;x;y\n1,001;1;2;3\n", "--decimal point or --decimal comma\n"),
        (b"\xff\xfe0\x00\x00\xd8,\x00", "not valid UTF-16"),
        pytest.param("1" * 1_100_000, "line 1: longer than", id="long line"),
    ],
)
def test_a_bad_or_ambiguous_trace_is_refused_with_its_line(content, complaint):
    done = replay(content, status=2)
    assert complaint in done.stderr
    assert not done.stdout


def test_a_frame_with_too_many_pairs_is_refused_before_they_are_sought():
    pile = "".join(f"4,{unit},1,1\n" for unit in range(15000))
    assert "frame 4 has pairs over the limit" in replay(pile, status=2).stderr


floats = st.floats(allow_nan=False, allow_infinity=False, width=32) | st.integers(-999, 999).map(
    lambda eighths: eighths / 8
)


@seeded
@given(
    table=st.dictionaries(
        st.tuples(st.integers(-5, 5), st.integers(0, 2**64 - 1)),
        st.tuples(floats, floats, st.text(st.characters(blacklist_categories=["Cs", "Cc"]))),
        min_size=1,
    ),
    separator=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    order=st.permutations(range(5)),
)
def test_any_dialect_gives_back_the_exact_floats(table, separator, mark, encoding, order):
    rows = [
        [frame, unit, *(repr(value).replace(".", mark) for value in (x, y)), note]
        for (frame, unit), (x, y, note) in table.items()
    ]
    random.Random(0).shuffle(rows)
    text = io.StringIO()
    for row in [["Tick", "entity_id", "pos.x", "pos.y", "note"], *rows]:
        csv.writer(text, delimiter=separator).writerow([row[column] for column in order])
    Path("moves.txt").write_bytes(text.getvalue().encode(encoding))
    # A rewind goes no further back than a unit's arrival, so a newcomer is seen where it is.
    seen = call("replay", "history", "--trace", "moves.txt").stdout.splitlines()[1:]
    assert [tuple(map(int, line.split(",")[:2])) for line in seen] == sorted(table)
    for line, key in zip(seen, sorted(table), strict=True):
        if sum(unit == key[1] for _, unit in table) == 1:
            assert line.split(",")[3:5] == [f"{value:.9g}" for value in table[key][:2]]


# With a radius of 5: across zero, on one spot, exactly and just under the radius apart, far out,
# and units that come and go.
AWKWARD_PLACES = """frame,id,x,y
0,11,-0.1,-2
0,12,0.1,2
0,13,50,50
0,14,50,50
0,15,100,0
0,16,104,3
0,17,-200,0
0,18,-204.99,0
0,19,1e9,-1e9
1,12,0,0
1,20,1,1
1,15,100,0
1,16,103.5,3
"""
SPREADSHEET = (
    "\ufeffBoss fight, take 2\r\n\r\nFrame;Entity ID;Pos X;Pos Y\r\n"
    "3;8;2,5;0,25\r\n4;8;2,5;0,5\r\n3;9;40,0;0,25\r\n4;9;6,75;0,5\r\n;;;\r\n"
)
# From pandas: an index column, further columns, ids past 2**53, and a dead player's empty position.
DATA_FRAME = """,name,tick,X,Y,Z,steamid
0,"Bo, jr",64,10.0,20.0,3.0,76561190000000011
1,Żaneta,64,12.0,21.0,3.0,76561190000000012
2,@home,64,900.0,20.0,3.0,76561190000000013
3,"Bo, jr",65,10.0,20.0,3.0,76561190000000011
4,Żaneta,65,,,,76561190000000012
5,@home,65,9.0,17.5,3.0,76561190000000013
"""


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        (AWKWARD_PLACES, "0,11,12 0,13,14 0,17,18 1,12,20 1,15,16"),
        (SPREADSHEET, "4,8,9"),
        (
            DATA_FRAME,
            "64,76561190000000011,76561190000000012 65,76561190000000011,76561190000000013",
        ),
    ],
    ids=["awkward places", "spreadsheet", "data frame"],
)
def test_exports_of_other_programs(content, answer):
    done = replay(content, "--set", "radius=5")
    assert done.stdout.splitlines()[1:] == answer.split()
    assert ("left out 1 row of the trace" in done.stderr) == (content is DATA_FRAME)
    assert done.stderr.count("Warning") == (content is not SPREADSHEET)
