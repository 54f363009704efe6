"""`layout` with classes and loops that need whole items, whose definition it rewrites."""

import re
from pathlib import Path

import pytest
from driver import call, checked, read
from profiling import COMPILERS

WHOLE = {"declared", "reordered", "split"}
UNIT = "struct unit { float x; char a[70]; float y; char b[70]; int hp; struct unit *next; };"
MOVE = "CD_EACH(move, u) { u->x += u->y + 1; }"


def systems(body, opening=UNIT, name="mine.c", named="struct unit"):
    """After an opening of one line, the body starts in line 4."""
    text = f"{opening}\n#define CD_STRUCT {named}\n#include <cacheduel/layout.h>\n{body}\n"
    Path(name).write_text(text)
    return name


def laid_out(source, *options, size=300, status=0):
    """What it prints, and what it has found out about the struct."""
    done = call("layout", source, "--n", size, *options, "-o", "results.json", status=status)
    return done.stdout, read("results.json")["duels"][0]["about"]["struct"]


def fields_of(found, variant):
    (layout,) = [it for it in found["layouts"] if it["variant"] == variant]
    return [array["fields"] for array in layout["arrays"]]


def paste(said):
    """Returns the file's new text."""
    first, last, name, text = re.search(
        r"replace lines? (\d+)(?: to (\d+))? of (\S+) with this:\n\n(.*?\n)\n(?:Give|Some)",
        said,
        re.DOTALL,
    ).groups()
    lines = Path(name).read_text().splitlines(keepends=True)
    lines[int(first) - 1 : int(last or first)] = [text]
    Path(name).write_text("".join(lines))
    return "".join(lines)


NEEDS = [
    ("struct unit { float x, y; char a[70]; virtual void f() = 0; };", MOVE, "has virtual func"),
    ("struct a { virtual ~a() {} }; struct unit { float x; a i[9]; float y; };", MOVE, "i has vir"),
    (
        "struct a { int b[9]; ~a() {} }; struct unit { float x; a o; float y; };",
        MOVE,
        "its field o has a destructor",
    ),
    ("struct unit { float x; int &owner; float y; char a[70]; };", MOVE, "owner is a reference"),
    ("struct unit { float x; char a[70]; float y; char tail[]; };", MOVE, "tail has no fixed size"),
    (UNIT, "void f(unit *u) { u->x++; }\nCD_EACH(a, u) { f(u); }", "mine.cpp:5 uses an item as a"),
    (
        UNIT,
        "CD_FILL(u, i) { u->next = u; } CD_EACH(a, u) { u->next->x++; }",
        "the field next points to an item",
    ),
    (
        UNIT,
        "unit *first; CD_FILL(u, i) { first = i ? first : u; }\nCD_EACH(a, u) { u->x = first->y; }",
        "mine.cpp:5 reaches another item by its address",
    ),
    (UNIT, "CD_PIN(x);" + MOVE, "CD_PIN keeps x in place"),
]


@pytest.mark.parametrize(("opening", "body", "reason"), NEEDS, ids=range(len(NEEDS)))
def test_the_layouts_that_can_hold_a_type_race_and_the_others_are_named(opening, body, reason):
    source = systems(body, opening, "mine.cpp")
    said, found = laid_out(source, "--variant", "reordered,split", size=9)
    assert {it["variant"] for it in found["layouts"]} == WHOLE
    (sentence,) = found["left_out"]
    assert reason in sentence
    assert "The layouts with several arrays, such as soa, do not race" in said


def test_to_ask_for_a_layout_that_cannot_hold_the_type_gives_the_reason():
    said = call("layout", systems("CD_PIN(x);" + MOVE), "--variant", "soa", status=2).stderr
    assert "--variant soa: the layouts with several arrays" in said


BODY = """#pragma once
#include <functional>
#include <map>
#include <string>
#define NAME_BYTES 60
#define COUNTERS int wins = 0; int losses = 0;
struct Node { virtual ~Node() = default; int id = 7; };
class Body final : public Node {
public:
    enum Kind { STILL, MOVING };
    Body() : m_mass(2), m_label("body"), m_ratio{0.5f} { m_age = 3; }
    template <class T = int> T age() const { return T(m_age); }
    bool operator<(const Body &other) const { return m_x < other.m_x; }
    void step() {
        float m_ratio = 0.25f; // hides the member
        m_x += m_speed * m_ratio + (m_is_awake ? m_next->m_mass : 0);
        if (m_kind == MOVING) { m_label += m_label.size() < 30 ? "." : ""; m_age++; this->m_age++; }
    }
    /// Where it is.
    float m_x = 0, m_unused[NAME_BYTES], *m_pointer = nullptr;
    COUNTERS
#ifndef NO_EDITOR
    char m_note[40] = "";
#endif

protected:
    std::map<int, long> m_tags; /* rarely */
    std::function<void(int m_speed)> m_on_hit{};
    void (*m_on_death)(Body *, int) = nullptr;
    static constexpr int most = 1 << 4;

private:
    float m_mass; // in kilograms
    std::string m_label;
    // Two flags.
    bool m_is_awake : 1, : 2;
    unsigned m_team : 3;
    union { int m_gold; float m_debt; };
    float m_ratio;
    Kind m_kind = STILL;
    int m_age;
    Body *m_next = nullptr;
    float m_speed = 1;
};
"""
BODY_SYSTEMS = """CD_FILL(b, i) {
    CD_AT(next, cd_shuffled(i));
    b->m_next = next; b->m_is_awake = true; b->m_team = i % 8; b->m_gold = int(i);
    b->m_kind = i % 50 ? Body::STILL : Body::MOVING; b->wins = int(i);
}
CD_EACH(step, b) { b->step(); }"""


def body_file():
    Path("body.hpp").write_text(BODY)
    return systems(BODY_SYSTEMS, '#include "body.hpp"', "mine.cpp", "Body")


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_class_keeps_all_that_it_has_and_its_new_text_can_be_pasted(compiler):
    source = body_file()
    said, found = laid_out(source, "--variant", "reordered", "--toolchain", compiler)
    hot, cold = fields_of(found, "split")
    assert {"m_label", "m_age", "m_ratio", "m_tags", "m_unused"} <= set(cold)
    assert hot[1:5] == ["id", "wins", "losses", "m_note"]
    assert checked("--add", source, "--toolchain", compiler, "--n", 300).keys() >= WHOLE - {
        "declared"
    }
    assert "structured bindings" in " ".join(said.split())

    text = paste(said)
    for kept in (
        "/// Where it is.\n    float m_x = 0;",
        "m_unused[NAME_BYTES];",
        "// in kilograms",
    ):
        assert kept in text
    assert text.count("COUNTERS") == 2
    assert '#ifndef NO_EDITOR\n    char m_note[40] = "";\n#endif' in text
    _, pasted = laid_out(source, "--variant", "declared", "--toolchain", compiler)
    order = [it for it in fields_of(pasted, "declared")[0] if it != "padding"]
    assert [order] == fields_of(found, "reordered")
    hot = [it for it in pasted["fields"] if it["name"] in hot[5:]]
    assert max(it["offset"] + it["bytes"] for it in hot) - min(it["offset"] for it in hot) <= 32
    Path("use.cpp").write_text('#include "body.hpp"\nfloat f(Body &b) { return b.m_x + b.m_mass; }')
    errors = call("-fsyntax-only", "-std=c++17", "use.cpp", program=compiler, status=1).stderr
    assert re.findall(r"error: .*?(m_\w+)", errors) == ["m_mass"]


def test_a_member_that_cannot_be_assigned_goes_behind_the_pointer():
    opening = (
        "struct Name { char s[200]; Name(char c = 0) : s{c} {} private: void operator=(Name &); }; "
        "struct unit { float x, y; Name name; int ids[9]; unit() : name('a'), ids{1, 2} {} };"
    )
    assert checked("--add", systems(MOVE, opening, "mine.cpp"), "--n", 9)["split"].startswith("ok")


MONSTER = """typedef struct thinker { struct thinker *next; void (*think)(void *); } thinker;\r
typedef struct {\r
\tthinker\tlink; // must be first\r
\tint\tsounds[30];\r
\r
\t// Its place.\r
\tint\tx;\r
\tint\tloot[30];\r
\tint\tspeed;\r
} monster;\r
"""
MONSTER_SYSTEMS = """CD_ON_HEAP;
static thinker head;
CD_FILL(m, i) { m->link.next = i ? head.next : 0; head.next = &m->link; m->speed = 1; }
CD_LOOP(think) {
    for (thinker *t = head.next; t; t = t->next) { monster *m = (monster *)t; m->x += m->speed; }
}"""


def test_a_list_of_heap_objects_is_split_and_its_node_stays_first():
    Path("monster.h").write_bytes(MONSTER.encode())
    source = systems(MONSTER_SYSTEMS, '#include "monster.h"', named="monster")
    said, found = laid_out(source, "--variant", "split", "--emit", "new.h")
    assert found["systems"][0]["visits_per_item"] == 1
    assert "1 n in a loop" in said
    assert fields_of(found, "split") == [["link", "x", "speed", "cold"], ["sounds", "loot"]]
    new = (
        "\t// Its place.\n\tint\tx;\n\tint\tspeed;\n\tstruct monster_cold {\n\t\tint\tsounds[30];\n"
    )
    assert f"// must be first\n{new}\t\tint\tloot[30];\n\t}} *cold;\n}} monster;" in paste(said)
    assert f"lines 4 to 9 of monster.h. */\n#if 0\n{new}" in Path("new.h").read_text()


def test_a_pin_or_a_cast_keeps_all_fields_up_to_there():
    for body in ("CD_PIN(a);" + MOVE, MOVE + "CD_EACH(peek, u) { u->hp += ((char *)u)[9]; }"):
        _, found = laid_out(systems(body), "--variant", "reordered", size=9)
        assert fields_of(found, "reordered")[0][:3] == ["x", "a", "y"]
    assert "has no such field" in call("layout", systems("CD_PIN(w);" + MOVE), status=2).stderr


def test_code_that_copies_or_clears_items_keeps_a_split_out():
    # The compiler decides whether a copy shows in the trace, or only when the split is built.
    reasons = ("the code does not compile with it (mine.c:5", "mine.c:5 clears or copies")
    for body, expected in (
        ("CD_PAIRS(a, u, v, 0.01) { *u = *v; }", reasons),
        ("CD_FILL(u, i) { memset(u, 0, sizeof *u); }", reasons[1:]),
    ):
        _, found = laid_out(systems(f"{MOVE}\n{body}"), "--variant", "reordered", size=9)
        assert any(reason in found["left_out"][0] for reason in expected)


def test_code_that_depends_on_the_order_fails_with_a_hint():
    body = "CD_FILL(u, i) { *u = (struct unit){1, {2}, 3}; }" + MOVE
    said, _ = laid_out(systems(body), "--variant", "declared,reordered,soa", status=1)
    assert "some code depends on where the fields are" in " ".join(said.split())


FOLLOWING = """CD_FILL(u, i) { u->hp = (int)cd_shuffled(i); u->y = (float)(i % 7); }
CD_EACH(chase, u) { CD_AT(prey, (size_t)u->hp); u->x += prey->y; }
long total;
CD_LOOP(count) {
    for (size_t i = 0; i < cd_item_count(); i += 2) { CD_AT(u, i); total += u->hp; }
}"""


@pytest.mark.parametrize("name", ["mine.c", "mine.cpp"])
def test_an_index_is_followed_in_every_layout_and_lost_addresses_are_named(name):
    source = systems(FOLLOWING, name=name)
    assert checked("--add", source, "--n", "1,30").keys() >= {"split", "soa", "aosoa"}
    said, found = laid_out(source, "--variant", "soa")
    assert [it["visits_per_item"] for it in found["systems"]] == pytest.approx([2, 0.5], abs=0.02)
    assert "every pointer to one, such as next, must become an index" in " ".join(said.split())


def test_the_shuffled_order_has_each_item_once():
    body = """CD_FILL(u, i) { CD_AT(other, cd_shuffled(i)); if (other->hp++) abort(); }"""
    checked("--add", systems(body + MOVE), "--variant", "declared", "--n", "1,2,3,5,64,65,1000")


def test_the_fields_of_late_items_are_seen():
    body = "CD_FILL(u, i) { u->y = i >= 3000; } CD_SOME(fight, u, 1) { if (u->y > 0) u->hp++; }"
    said, found = laid_out(systems(body), "--variant", "soa", size="100k")
    (use,) = next(it["uses"] for it in found["fields"] if it["name"] == "hp")
    assert use["touches"] == pytest.approx(0.97, abs=0.01)
    assert "changes nothing" not in said


def test_private_fields_race_and_keep_their_types_in_the_header():
    Path("spark.hpp").write_text(
        """struct V { float x, y; V &operator+=(V o) { x += o.x; y += o.y; return *this; } };
        class Spark { struct Own { int a; }; V m_at{}; Own m_own{}; V m_speed{1, 2}; };"""
    )
    fly = "CD_EACH(fly, s) { s->m_at += s->m_speed; }"
    source = systems(fly, '#include "spark.hpp"', "mine.cpp", "Spark")
    laid_out(source, "--variant", "soa", "--emit", "all.hpp")
    Path("use.cpp").write_text(
        """#include "all.hpp"
        int main() { all a; Spark s; all_create(&a, 1); all_store(&a, 0, &s);
                     a.m_at[0] += a.m_speed[0]; return a.m_at[0].y != 2; }"""
    )
    call("-Wall", "-Wextra", "-Werror", "use.cpp", "-o", "use", program="c++")
    call(program="./use")
