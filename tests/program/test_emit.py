"""The header that `layout --emit` writes."""

import os
import shutil
from pathlib import Path

import pytest
from driver import DATA, call

CC = os.environ.get("CC", "cc")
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
