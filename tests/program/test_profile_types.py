"""`profile` takes types from the accesses, whatever allocated the memory."""

from functools import cache
from pathlib import Path

import pytest
from profiling import COMPILERS, built, by_name, compile_with, line_of, profile

COUNT = 4096
each_compiler = pytest.mark.parametrize("compiler", COMPILERS)


@cache
def profile_of_types(compiler, level):
    return profile(built("types.cpp", compiler, level))[0]


def used_fields(row):
    return {it["name"]: it["accesses"] for it in row["fields"] if it["accesses"]}


@each_compiler
@pytest.mark.parametrize("level", ["-O2", "-O3"])
@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("Linked", {"next": COUNT, "used": COUNT}),
        *((f"Item<{kind}>", {"used": COUNT}) for kind in range(1, 7)),
        ("Shape", {"polygon.used": COUNT}),
        ("Prop", {"vtable": COUNT, "used": COUNT}),
        ("Agent", {"used": 2 * COUNT}),
        ("Entity", {"used": COUNT}),
    ],
)
def test_each_struct_has_its_own_accesses(compiler, level, name, fields):
    assert used_fields(by_name(profile_of_types(compiler, level)["types"])[name]) == fields


@each_compiler
def test_no_other_struct_is_named(compiler):
    found = profile_of_types(compiler, "-O2")
    types = by_name(found["types"])
    assert not {"Unread", "Item<9>"} & set(types)
    assert types["Grid::cells[]"]["misses"][0] == COUNT
    assert [it["misses"][0] for name, it in types.items() if name.endswith(" in reuse")] == [COUNT]
    assert found["untyped_share"] < 0.001
    assert by_name(types["Prop"]["fields"])["used"]["offset"] == 120
    assert types["Linked"]["items"] == COUNT


@each_compiler
def test_a_base_class_adds_up_its_subclasses(compiler):
    types = by_name(profile_of_types(compiler, "-O2")["types"])
    parts = [types[f"Monster<{kind}>"] for kind in (0, 1)]
    assert [(it["base"], it["accesses"]) for it in parts] == [("Entity", COUNT / 2)] * 2
    assert (types["Entity"]["base"], types["Entity"]["accesses"]) == (None, COUNT)


@each_compiler
def test_blame_goes_to_the_function_that_walks(compiler):
    found = profile_of_types(compiler, "-O2")
    (line,) = (it for it in found["lines"] if it["line"] == line_of("types.cpp", "steer"))
    assert line["function"] == "steer"
    assert line["misses"][0] == pytest.approx(COUNT, abs=4)
    assert "first_of" not in by_name(found["functions"])
    assert "first_of" in {it["function"] for it in found["calls"] if it["helper"]}


REUSE = """#include <cacheduel/profile.h>
    #include <stdlib.h>
    struct unit { int hp; char cold[124]; };
    int main(void) {
        char *arena = calloc(4000, 128);
        FIRST;
        CD_WATCH((struct unit *)arena, 4000);
        SECOND;
        for (int frame = 0; frame < 4; frame++) {
            for (int i = 0; i < 4000; i++) USE += frame;
            CD_FRAME();
        }
        return units[1].hp + texels[1] < 0;
    }"""
UNITS, TEXELS = "struct unit *units = (void *)arena", "int *texels = (void *)arena"


@each_compiler
@pytest.mark.parametrize(
    ("first", "second", "use", "name"),
    [(UNITS, TEXELS, "texels[32 * i]", "texels[] in main"), (TEXELS, UNITS, "units[i].hp", "unit")],
)
def test_reused_memory_has_the_type_of_its_latest_pointer(compiler, first, second, use, name):
    Path("reuse.c").write_text(REUSE)
    compile_with(
        compiler, "-O2", f"-DFIRST={first}", f"-DSECOND={second}", f"-DUSE={use}", "reuse.c"
    )
    assert profile("./a.out")[0]["types"][0]["name"] == name


HEADERS = """#include <stdlib.h>
    #define HEADER struct object *next; char kind
    typedef struct object { HEADER; } object_t;
    typedef struct table { HEADER; long *slots; char cold[104]; } table_t;
    typedef struct closure { HEADER; object_t *code; char cold[104]; } closure_t;
    typedef struct actor { object_t link; int health; char cold[108]; } actor_t;
    volatile long sink;
    object_t *all;
    __attribute__((noinline)) void add(object_t *object, char kind) {
        object->next = all, object->kind = kind, all = object;
    }
    __attribute__((noinline)) void visit(object_t *object) {
        if (object->kind == 'c') {
            closure_t *closure = (closure_t *)object;
            add(closure->code, 0);
        } else if (object->kind == 't') {
            table_t *table = (table_t *)object;
            for (int i = 0; i < 64; i += 16) sink = table->slots[i];
        }
    }
    __attribute__((noinline)) void set_up(table_t *table, actor_t *actor) {
        table->slots = calloc(64, sizeof *table->slots), actor->health = 1;
        add((object_t *)table, 't'), add(&actor->link, 'a');
    }
    void cd_profile_frame(void);
    int main(void) {
        for (int i = 0; i < 2000; i++) set_up(malloc(128), malloc(128));
        for (int frame = 0; frame < 3; frame++) {
            for (object_t *at = all; at; at = at->next) visit(at);
            cd_profile_frame();
        }
    }"""


@each_compiler
@pytest.mark.parametrize("flags", [(), ("-gdwarf-4", "-no-pie", "-fno-pie"), ("-fPIC",), ("-O0",)])
def test_a_header_counts_for_the_struct_that_starts_with_it(compiler, flags):
    Path("headers.c").write_text(HEADERS)
    compile_with(compiler, "-O2", *flags, "headers.c")
    types = by_name(profile("./a.out")[0]["types"])
    assert set(used_fields(types["table_t"])) == {"next", "kind", "slots"}
    assert list(used_fields(types["actor_t"])) == ["link"]
    assert not {"object_t", "closure_t"} & set(types)


@each_compiler
def test_a_cast_knows_better_than_the_pointer_that_was_cast(compiler):
    Path("cast.c").write_text(
        """#include <stdlib.h>
        struct branch { struct branch *next, *children[7]; } *buckets[999];
        struct leaf { struct branch *next; short cells[4]; };
        __attribute__((noinline)) int count(int bucket) {
            int sum = 0;
            for (struct leaf *leaf = (void *)buckets[bucket]; leaf; leaf = (void *)leaf->next)
                sum += leaf->cells[1];
            return sum;
        }
        int main(void) {
            int sum = 0;
            for (int i = 0; i < 999; i++) buckets[i] = calloc(1, 64);
            for (int i = 0; i < 999; i++) sum += count(i);
            return sum;
        }"""
    )
    compile_with(compiler, "-O2", "cast.c")
    types = by_name(profile("./a.out")[0]["types"])
    assert used_fields(types["leaf"]) == {"next": 999, "cells": 999}
    assert "branch" not in types


@each_compiler
def test_the_items_after_a_cursor_have_its_type(compiler):
    Path("mesh.c").write_text(
        """#include <stdlib.h>
        struct vertex { float x, y; char red, green; };
        struct mesh { struct vertex *cursor; };
        __attribute__((noinline)) void add_triangle(struct mesh *mesh) {
            mesh->cursor[0].red = 1, mesh->cursor[1].red = 2, mesh->cursor[2].red = 3;
            mesh->cursor += 3;
        }
        int main(void) {
            struct mesh mesh = {malloc(999 * sizeof(struct vertex))};
            for (int i = 0; i < 333; i++) add_triangle(&mesh);
        }"""
    )
    compile_with(compiler, "-O2", "mesh.c")
    assert used_fields(by_name(profile("./a.out")[0]["types"])["vertex"]) == {"red": 999}


LINKS = """#include <stdlib.h>
    #define HEADER struct object *owner; char kind
    struct object { HEADER; };
    struct blob { HEADER; long size, flags; struct object *link; struct { long a, b; } extra[1]; };
    struct table { HEADER; long cold[12]; struct object *link; long count; };
    struct code { HEADER; struct object *link; };
    struct object *grey;
    static struct object **link_of(struct object *object) {
        if (object->kind == 'b') {
            struct blob *blob = (struct blob *)object;
            return blob->size ? &blob->link : &grey;
        }
        return object->kind == 't' ? &((struct table *)object)->link
                                   : &((struct code *)object)->link;
    }
    __attribute__((noinline)) void mark(struct object *object) {
        while (object->owner) object = object->owner;
        *link_of(object) = grey, grey = object;
    }
    __attribute__((noinline)) void set_up(struct table *it) { it->kind = 't', it->count = 1; }
    int main(void) {
        char *arena = calloc(2000, sizeof(struct table));
        for (int i = 0; i < 2000; i++) set_up((void *)(arena + i * sizeof(struct table)));
        for (int i = 0; i < 2000; i++) mark((void *)(arena + i * sizeof(struct table)));
    }"""


@each_compiler
def test_a_cast_on_one_path_does_not_name_the_others(compiler):
    Path("links.c").write_text(LINKS)
    compile_with(compiler, "-O2", "links.c")
    types = by_name(profile("./a.out")[0]["types"])
    assert (types["table"]["accesses"], types["grey"]["accesses"]) == (8000, 4000)
    assert not {"blob", "code"} & set(types)


@each_compiler
def test_a_library_finds_the_type_behind_a_global_pointer(compiler):
    Path("data.c").write_text("struct unit { int hp; char cold[60]; } *units;")
    Path("game.c").write_text(
        """extern struct unit { int hp; char cold[60]; } *units;
        void heal(long i) { units[i].hp++; }"""
    )
    Path("main.c").write_text(
        """#include <stdlib.h>
        extern void *units;
        void heal(long);
        int main(void) { units = calloc(999, 64); for (int i = 0; i < 999; i++) heal(i); }"""
    )
    compile_with(compiler, "-O2", "-fPIC", "-shared", "data.c", "game.c", "-o", "libgame.so")
    compile_with(compiler, "-O2", "main.c", "./libgame.so")
    assert used_fields(by_name(profile("./a.out")[0]["types"])["unit"]) == {"hp": 2 * 999}


def test_two_files_of_one_name_are_told_apart():
    for folder in ("ai", "physics"):
        Path("src", folder).mkdir(parents=True)
        Path("src", folder, "update.c").write_text(
            f"volatile int in_{folder};\nvoid {folder}(void) {{ in_{folder}++; }}"
        )
    Path("main.c").write_text("void ai(void), physics(void); int main(void) { ai(), physics(); }")
    compile_with("gcc", "-O2", "main.c", "src/ai/update.c", "src/physics/update.c")
    Path("far/away").mkdir(parents=True)
    program, output = Path("a.out").resolve(), Path("p.json").resolve()
    functions = by_name(profile(program, output=output, cwd="far/away")[0]["functions"])
    assert (functions["ai"]["file"], functions["physics"]["file"]) == (
        "update.c",
        "physics/update.c",
    )
