"""What `layout` cannot do gets a message that names the field or the line."""

from pathlib import Path

import pytest
from driver import CRASHES_QUIETLY, call, checked

UNIT = "struct unit { float x, y, z; int hp; struct unit *target; };"
MOVE = "CD_EACH(move, u) { u->x += 1; }"


def systems(body, struct=UNIT, name="mine.c", named="struct unit"):
    """The body starts in line 4."""
    opening = f"{struct}\n#define CD_STRUCT {named}\n#include <cacheduel/layout.h>\n"
    Path(name).write_text(f"{opening}{body}\n")
    return name


def refusal(*arguments):
    done = call("layout", *arguments, "--n", "9", status=2, env=CRASHES_QUIETLY)
    (line,) = done.stderr.splitlines()
    return line


MISTAKES = [
    ("CD_EACH(a, u) {\n(&u->x)[1] += u->y; }", "mine.c:5: a reaches outside the field x"),
    ("CD_EACH(a, u) {\nmemset(&u->x, 0, 12); }", "mine.c:5: a reaches outside the field x"),
    ("CD_EACH(a, u) { u->target->hp++; }", "a crashes with SIGSEGV"),
    ("CD_SOME(a, u, 25) { u->x++; }", "the share of a is 25, and must be from 0 to 16"),
    ("CD_SOME(heap, u, 1) { u->x++; }", "mine.c:4: heap is the name of a parameter"),
    (MOVE + "CD_SOME(move, u, 1) {}", "two systems are called move"),
    ("".join(f"CD_EACH(s{i}, u) {{}}" for i in range(12)), "at most 11 systems, and s11 is one"),
    ("CD_FILL(u, i) {}", "mine.c has no system"),
    ("CD_EACH(a, u) {}", "no system uses a field of struct unit"),
    ('CD_PARAMETER(mine, p, 0, 0, 1, "");' + MOVE, "is a parameter already"),
    ("void f(void); CD_EACH(a, u) { f(); u->x++; }", "undefined symbol: f; #include the source"),
    (MOVE + "CD_GROUPING(a, (x, w));", "CD_GROUPING(a): struct unit has no field w"),
    (MOVE + "CD_GROUPING(a, (x), (x));", "x is in two lists"),
    (MOVE + "CD_GROUPING(a, x, y);", "write each list of fields in brackets"),
    (MOVE + "CD_GROUPING(soa, (x));", "a generated layout has that name"),
]


@pytest.mark.parametrize(("body", "words"), MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_in_the_systems_is_named(body, words):
    assert words in refusal(systems(body))


FIELDS = "".join(f"char f{i};" for i in range(256))
STRUCTS = [
    (f"struct unit {{ float x; {FIELDS} }};", "c", "257 fields and 260 bytes, and the limits are"),
    ("struct unit { float x; char map[1 << 30]; };", "c", "256 fields and 64 KiB"),
]


@pytest.mark.parametrize(("struct", "ending", "words"), STRUCTS, ids=range(len(STRUCTS)))
def test_a_struct_past_the_limits_is_named(struct, ending, words):
    assert words in refusal(systems(MOVE, struct, f"mine.{ending}"))


def test_a_typo_gets_the_compilers_message_for_the_users_own_text():
    said = call("layout", systems("CD_EACH(a, u) { u->hq++; }"), status=2).stderr
    assert "mine.c:4" in said
    assert said.count("error:") == 1
    assert "cd_use" not in said


def test_other_files_are_refused():
    Path("unit.h").write_text(UNIT)
    assert "new layout NAME" in refusal("unit.h")
    assert "there is no such file" in refusal("absent.c")
    Path("wide.c").write_text(Path(systems(MOVE)).read_text(), encoding="utf-16")
    assert "UTF-16" in refusal("wide.c")
    assert "is not from --emit" in refusal("mine.c", "--emit", "unit.h")
    assert Path("unit.h").read_text() == UNIT


def test_an_answer_that_depends_on_the_layout_fails():
    said = checked("--add", systems("CD_EACH(a, u) { u->hp = sizeof *u; }"), "--n", "9", status=1)
    assert "byte 0 of hp is" in said["soa"]
    body = "static long total; CD_EACH(a, u) { total += sizeof *u + u->hp; }"
    assert "the global total" in checked("--add", systems(body), "--n", "9", status=1)["soa"]


def test_work_that_would_distort_the_race_gets_a_warning():
    body = """CD_FILL(u, i) { u->x = 1; u->hp = 99; }
        CD_EACH(drag, u) { u->x *= 0.9f; }
        CD_EACH(age, u) { if (u->hp > 0) { u->hp--; u->y++; u->z++; } }
        CD_EACH(look, u) { float seen = u->y; (void)seen; }
        unsigned drawn;
        CD_EACH(draw, u) { drawn += u->y > 1; }"""
    said = call("layout", systems(body), "--n", "9", "--variant", "declared,soa").stdout
    assert "x decays into denormal floats" in said
    assert "age takes other branches and uses far fewer fields" in said
    assert "look changes nothing" in said
    assert "drag changes" not in said
    assert "draw changes" not in said
    assert "drag takes" not in said
    assert "CD_FILL" not in said
    unfilled = systems("CD_EACH(age, u) { u->hp++; }")
    assert "has no CD_FILL" in call("layout", unfilled, "--n", "9", "--variant", "soa").stdout
