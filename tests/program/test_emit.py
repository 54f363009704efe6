"""The header that `layout --emit` writes."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from driver import DATA, call
from profiling import ANY_COMPILER, COMPILERS, CPP_OF, compile_with, profile
from random_structs import random_struct

CC = os.environ.get("CC", "cc")
MINGW = "x86_64-w64-mingw32-gcc-posix"
STRICT = ("-Wall", "-Wextra", "-Werror", "-O2")

# A struct of random bytes must come back with the same value in every field.
ROUND_TRIP = """
#define CHECK(condition) if (!(condition)) return __LINE__
int main(void) {
    enum { count = 21 };
    static unsigned char bytes[count][sizeof(ITEM)] __attribute__((aligned(64)));
    struct store all;
    CHECK(!store_create(&all, (size_t)-1 / 4));
    CHECK(store_create(&all, count) && all.count == count);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < sizeof(ITEM); k++) bytes[i][k] = (unsigned char)rand();
        SET_FLAGS((ITEM *)bytes[i]);
        store_store(&all, i, (const ITEM *)bytes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        unsigned char back[sizeof(ITEM)] __attribute__((aligned(64))) = {0};
        store_load(&all, i, (ITEM *)back);
        const ITEM *a = (const ITEM *)bytes[i], *b = (const ITEM *)back;
        CHECK(EQUAL);
    }
    store_destroy(&all);
    return 0;
}
"""


def same(*fields):
    return " && ".join(f"!memcmp(&a->{it}, &b->{it}, sizeof a->{it})" for it in fields)


def emit(source, variant, header="store.h"):
    options = ("--n", "9", "--variant", variant, "--no-summary", "-o", os.devnull)
    said = call("layout", source, *options, "--emit", header).stderr
    assert f"Wrote the layout {variant} to {header}" in said
    assert "cacheduel/" not in Path(header).read_text()
    for language, standard in (("c", "c11"), ("c++", "c++11")):
        flags = ("-x", language, f"-std={standard}", *STRICT, "-fsyntax-only", "-include", header)
        call(*flags, "-", input="int user;", program=CC)
    return said


def run_round_trip(name, opening, flags, equal):
    macros = f"#define SET_FLAGS(item) {flags}\n#define EQUAL {equal}\n"
    Path(name).write_text(opening + macros + ROUND_TRIP)
    standard = "-std=c++20" if name.endswith("pp") else "-std=c11"
    call(name, standard, "-O2", "-fno-strict-aliasing", "-o", "use", program=CC)
    call(program="./use")


@pytest.mark.parametrize(
    ("variant", "place"),
    [
        ("hot_cold", "all.hot[i].velocity"),
        ("soa", "all.velocity[i]"),
        ("aosoa", "all.blocks[i / 8].velocity[i % 8]"),
    ],
)
def test_a_c_struct_keeps_the_games_own_types(variant, place):
    shutil.copytree(DATA / "layout", "my game")
    Path("out").mkdir()
    emit("my game/monsters.c", variant, "out/store.h")
    assert '#include "../my game/monster.h"' in Path("out/store.h").read_text()
    fields = "kind transform.position transform.scale transform.angle velocity mood gold loot"
    fields += " weights history name on_death link payload is_boss count"
    equal = f"{same(*fields.split())} && a->team == b->team && a->bonus == b->bonus"
    equal += f" && !memcmp(&(vec3[]){{{place}}}, &a->velocity, sizeof(vec3))"
    if variant == "soa":
        equal += " && all.on_death[i] == a->on_death && _Generic(all.on_death[i], "
        equal += "void (*)(Monster *): 1, default: 0)"
    opening = '#include "out/store.h"\n#define ITEM Monster\n'
    run_round_trip("use.c", opening, "(item)->is_boss = i % 2", equal)


def test_a_cpp_class_gets_a_header_in_plain_c():
    emit(DATA / "layout/ships.cpp", "grouped")
    game = (DATA / "layout/ships.cpp").read_text().split("#define CD_STRUCT")[0]
    fields = "position velocity mass grade shield serial home cargo chosen restrict"
    equal = f"{same(*fields.split())} && a->hull == b->hull && a->initial() == b->initial()"
    run_round_trip("use.cpp", f'{game}#include "store.h"\n#define ITEM game::Ship\n', "", equal)


def compile_error(source, *flags):
    return call(source, *flags, "-fsyntax-only", program=CC, status=1).stderr


@pytest.mark.parametrize("variant", ["declared", "grouped", "soa", "aosoa"])
def test_a_cpp_header_keeps_the_games_own_types(variant):
    game, systems = (DATA / "layout/ships.cpp").read_text().split("#define CD_STRUCT")
    Path("ship.hpp").write_text(f"#pragma once\n{game}")
    Path("ships.cpp").write_text(
        f'#include "ship.hpp"\nusing namespace game;\n#define CD_STRUCT{systems}'
    )
    options = ("--n", "9", "--variant", variant, "--no-summary", "-o", os.devnull)
    call("layout", "ships.cpp", *options, "--emit", "store.hpp")
    Path("alone.cpp").write_text('#include "store.hpp"')
    call("-std=c++20", *STRICT, "-fsyntax-only", "alone.cpp", program=CC)
    fields = "position velocity mass grade shield serial home cargo chosen restrict"
    equal = f"{same(*fields.split())} && a->hull == b->hull && a->initial() == b->initial()"
    if variant == "soa":
        equal += " && (all.position[i] += a->velocity, all.cargo[i].size() == 5)"
        equal += " && all.hull_bits[i].hull == a->hull"
    run_round_trip("use.cpp", '#include "store.hpp"\n#define ITEM game::Ship\n', "", equal)

    Path("ship.hpp").write_text(game.replace("int shield", "char log[64]; int shield"))
    assert "emit this header again" in compile_error("use.cpp", "-std=c++20")


def test_a_header_that_the_struct_has_outgrown_stops_the_build():
    shutil.copytree(DATA / "layout", ".", dirs_exist_ok=True)
    emit("monsters.c", "soa")
    header = Path("monster.h").read_text()
    Path("monster.h").write_text(header.replace("history[4][6]", "history[4][5], spare[2]"))
    assert "emit this header again" in compile_error("store.h")

    emit("ships.cpp", "soa", "bytes.h")
    use = '#include "bytes.h"\nvoid f(struct bytes *all, int *ship) { bytes_load(all, 0, ship); }'
    Path("use.c").write_text(use)
    assert "BYTES_CHECKED" in compile_error("use.c")


def test_a_struct_that_owns_memory_is_not_copied_as_bytes():
    systems = "#define CD_STRUCT struct copy\n#include <cacheduel/layout.h>\n"
    systems += "CD_EACH(heal, u) { u->hp++; }"
    Path("copy.c").write_text("struct copy { long hp, friends[3]; };\n" + systems)
    emit("copy.c", "soa")
    for fields, complaint in {
        "long hp; std::vector<int> friends;": "would break this struct",
        "virtual void f(); long hp, friends[2];": "would break this struct",
        "long hp, friends[4];": "emit this header again",
    }.items():
        use = f'#include "store.h"\n#include <vector>\nstruct Player {{ {fields} }};\n'
        Path("use.cpp").write_text(use + "void f(store *all, Player *p) { store_load(all, 0, p); }")
        assert complaint in compile_error("use.cpp")


def test_an_earlier_header_is_kept_if_it_differs():
    call("new", "layout", "units")
    Path("store.h").write_text("/* Written by `cacheduel layout`. */ int edited;")
    assert "kept the earlier one as store.h.1.bak" in emit("units.c", "declared")
    assert "edited" in Path("store.h.1.bak").read_text()


def systems_for(opening, name="struct unit", body="u->x += 1;", path="unit.c"):
    text = f"{opening}\n#define CD_STRUCT {name}\n#include <cacheduel/layout.h>\n"
    Path(path).write_text(text + f"CD_EACH(move, u) {{ {body} }}\n")
    return path


def write_header(source, header, variant="soa"):
    options = ("--n", "9", "--variant", variant, "--no-summary", "-o", os.devnull)
    call("layout", source, *options, "--emit", header)


# Every byte must come back, whatever field it is in today.
BYTES_COME_BACK = """
int main(void) {
    static unsigned char before[sizeof(ITEM)] __attribute__((aligned(64)));
    static unsigned char after[sizeof(ITEM)] __attribute__((aligned(64)));
    struct store all;
    for (size_t k = 0; k < sizeof before; k++) before[k] = 1;
    if (!store_create(&all, 3)) return 2;
    store_store(&all, 1, (const ITEM *)(void *)before);
    store_load(&all, 1, (ITEM *)(void *)after);
    store_destroy(&all);
    return !(CAME_BACK);
}
"""


def build_use(opening, source, compiler=ANY_COMPILER, came_back=None, status=0):
    came_back = came_back or "!memcmp(before, after, sizeof before)"
    Path(source).write_text(f"{opening}\n#define CAME_BACK {came_back}\n{BYTES_COME_BACK}")
    is_cpp = source.endswith("pp")
    flags = ("-std=c++17" if is_cpp else "-std=c11", *STRICT, "-fno-strict-aliasing")
    program = CPP_OF[compiler] if is_cpp else compiler
    return call(source, *flags, "-o", "use", program=program, status=status).stderr


UNIT = """struct unit {
    float x; char team; int hp; unsigned level; float weights[2]; short grid[2][2];
    struct { int low, high; } range; void *owner; double time; unsigned a : 3, b : 2; char last;
};"""
CHANGES = [
    ("int hp", "float hp"),
    ("int hp; unsigned level", "unsigned level; int hp"),
    ("unsigned level", "int level"),
    ("int hp", "int shield"),
    ("float weights", "int weights"),
    ("short grid", "unsigned short grid"),
    ("low, high", "high, low"),
    ("void *owner", "double owner"),
    ("double time", "float time"),
]
# Where the struct is when the header is written, the header's name, and the file that uses it.
SETTINGS = [
    ('#include "unit.h"', "unit.c", "store.h", "use.c"),
    ('#include "unit.h"', "unit.c", "store.h", "use.cpp"),
    ('#include "unit.h"', "unit.cpp", "store.hpp", "use.cpp"),
    (UNIT, "unit.c", "store.h", "use.c"),
    (UNIT, "unit.c", "store.h", "use.cpp"),
]


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(("opening", "systems", "header", "use"), SETTINGS, ids=range(5))
def test_a_header_is_right_or_stops_compiling(opening, systems, header, use, compiler):
    def define(struct):
        Path("unit.h").write_text(f"#pragma once\n#define N 9\n{struct}\n")

    define(UNIT)
    write_header(systems_for(opening, path=systems), header)
    includes = f'#include "unit.h"\n#include "{header}"\n#define ITEM struct unit'
    define(
        UNIT.replace("team;", "team, is_boss;").replace(
            ": 2; char last", ": 2, c : 1; char last, more"
        )
    )
    build_use(includes, use, compiler)
    call(program="./use")
    for old, new in CHANGES:
        define(UNIT.replace(old, new))
        said = build_use(includes, use, compiler, status=1)
        assert "emit this header again" in said or (new == "int shield" and "hp" in said), new


def test_a_bit_field_that_has_grown_is_not_cut_down():
    Path("unit.h").write_text("struct unit { float x; unsigned a : 3, b : 2; };")
    write_header(systems_for('#include "unit.h"'), "store.h")
    Path("unit.h").write_text("struct unit { float x; unsigned a : 3, b : 9; };")
    build_use('#include "store.h"\n#define ITEM struct unit', "use.c")
    call(program="./use", status=-signal.SIGABRT)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_private_fields_are_checked_and_a_derived_class_keeps_its_own(compiler):
    unit = (
        "#pragma once\nclass unit { protected: int hp = 0; public: float x = 0; char team = 0; };\n"
    )
    Path("unit.hpp").write_text(unit)
    write_header(systems_for('#include "unit.hpp"', "unit", path="unit.cpp"), "store.hpp")
    write_header("unit.cpp", "store.h")
    for header in ("store.hpp", "store.h"):
        includes = f'#include "unit.hpp"\n#include "{header}"\n#define ITEM unit\n'
        includes += "struct boss : unit { char phase; };\nstatic_assert(sizeof(boss) == 12);"
        build_use(includes, "use.cpp", compiler, came_back="after[8] == 1 && after[9] == 0")
        call(program="./use")
    Path("unit.hpp").write_text(unit.replace("int hp", "float hp"))
    assert "emit this header again" in compile_error("store.hpp", "-std=c++17")


@pytest.mark.skipif(not shutil.which(MINGW), reason="no MinGW")
def test_a_long_of_another_size_stops_the_build():
    mob = "struct unit { long score; double x; };"
    write_header(systems_for(mob), "store.h")
    build_use(f'{mob}\n#include "store.h"\n#define ITEM struct unit', "use.c")
    assert "score has changed" in call("use.c", "-fsyntax-only", program=MINGW, status=1).stderr


def test_a_game_may_have_a_bool_of_its_own():
    game = "typedef enum { false, true } bool;\n#define assert(x) ((void)0)\nint alignas;\n"
    unit = "struct unit { bool open; _Bool locked; _Alignas(16) float x; char key[99]; };"
    Path("unit.h").write_text(f"#pragma once\n{game}{unit}\n")
    for variant in ("soa", "hot_cold"):
        write_header(systems_for('#include "unit.h"'), "store.h", variant)
        for order in ("store.h unit.h", "unit.h store.h"):
            includes = "".join(f'#include "{it}"\n' for it in order.split())
            build_use(includes + "#define ITEM struct unit", "use.c", came_back="after[4] == 1")
            call(program="./use")


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "2"))))
def test_random_structs_pass_their_own_checks(compiler, seed):
    header, systems = random_struct(f"emit {compiler} {seed}")
    Path("thing.h").write_text(header)
    is_included = seed % 2 == 0
    text = systems if is_included else systems.replace('#include "thing.h"', header[13:])
    Path("things.c").write_text(text)
    write_header("things.c", "store.h", ("soa", "soa", "aosoa", "reordered")[seed % 4])
    includes = '#include "thing.h"\n#include "store.h"\n#define ITEM struct thing'
    for use in ("use.c", "use.cpp"):
        build_use(includes, use, compiler, came_back="after[0] == 1")
        call(program="./use")


GAME = """#include <stdbool.h>
#include <stdlib.h>
#include <cacheduel/profile.h>
enum side { NEUTRAL = -1, RED };
typedef struct { float x, y, z; } vec3;
struct unit {
    float x;
    bool alive;
    unsigned team : 3, rank : 2;
    enum side side;
    unsigned flag : 1;
    struct { vec3 position, scale; } transform;
    union { char tag; double time; };
    struct unit *target;
    char name[150];
};
struct unit units[20000];
"""


@pytest.mark.parametrize("use", ["use.c", "use.cpp"])
def test_the_header_from_a_starter_checks_the_games_struct(use):
    walk = "int main(void) { for (int i = 0; i < 99999; i++) units[i % 20000].x += 1; }"
    Path("game.c").write_text(GAME + walk)
    compile_with(ANY_COMPILER, "-O2", "game.c")
    profile("./a.out")
    write_header("unit_layout.c", "store.h")
    game = GAME.replace("#include <cacheduel/profile.h>", '#include "store.h"')
    build_use(game + "#define ITEM struct unit", use)
    call(program="./use")
    changed = game.replace("position, scale", "scale, position") + "#define ITEM struct unit"
    assert "transform.position.x has changed" in build_use(changed, use, status=1)


@pytest.mark.parametrize("use", ["use.c", "use.cpp"])
@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("float x, y;", "float y, x;", "pos.x"),
        ("float x, y;", "int x, y;", "pos.x"),
        ("float hp;", "struct { int fixed; } hp;", "hp"),
        ("float degrees;", "int degrees;", "turn.degrees"),
    ],
)
def test_the_header_from_a_starter_checks_the_numbers_inside_a_field(use, old, new, field):
    game = """struct unit {
        struct { float x, y; } pos; float hp; struct { float degrees; } turn; char name[112];
    };
    """
    walk = """struct unit units[20000];
        int main(void) { for (int i = 0; i < 99999; i++) units[i % 20000].hp += 1; }"""
    Path("game.c").write_text(game + walk)
    compile_with(ANY_COMPILER, "-O2", "game.c")
    profile("./a.out")
    write_header("unit_layout.c", "store.h")
    game = f'#include "store.h"\n{game}\n#define ITEM struct unit'
    build_use(game, use)
    assert f"{field} has changed" in build_use(game.replace(old, new), use, status=1)
