"""A starter for `layout` resembles the program that was profiled."""

import re
import shlex
from pathlib import Path

import pytest
from driver import call, read
from profiling import ANY_COMPILER, CACHES, COMPILERS, compile_with, profile

HEADER = """struct node { struct node *next; };
struct sound { struct node link; int x; };
struct thing { struct node link; int x; char cold[COLD]; float speed; char more[COLD]; int rare; };
"""
GAME = """#include <cacheduel/profile.h>
#include <stdlib.h>
#include "thing.h"
enum { N = 20000 };
struct sound sound;
static int order[N];
__attribute__((noinline)) float speed_of(const struct thing *t) { return t->speed; }
__attribute__((noinline)) void walk(struct thing *t) {
    for (int i = 0; t; t = (struct thing *)t->link.next) { t->x++; if (++i % 4 == 0) t->rare++; }
}
__attribute__((noinline)) float add(struct thing *all, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += speed_of(&all[i]);
    return sum;
}
int main(int count, char **words) {
    struct thing *all = (struct thing *)calloc(N, sizeof *all);
    for (int i = 0; i < N; i++) {
        int j = rand() % (i + 1); order[i] = order[j]; order[j] = i; all[i].speed = (float)count;
    }
    for (int i = 1; i < N; i++) all[order[i - 1]].link.next = &all[order[i]].link;
    for (int f = 0; f < 4; f++) {
        walk(&all[order[0]]); sound.x += add(all, N + 1 - count) < 0; CD_FRAME();
    }
    return !words;
}
"""


def build_game(compiler=ANY_COMPILER, name="game.c", before=""):
    Path("my include").mkdir()
    Path("my include/thing.h").write_text(HEADER)
    Path(name).write_text(before + GAME)
    flags = () if before else ("-D", "COLD=(60 + 40)")
    compile_with(compiler, "-O2", "-Imy include", *flags, name, cpp=name.endswith(".cpp"))


def starter_for(*options):
    """Its text, the arguments of its command, and all that the profile said."""
    _, said = profile("./a.out", options=(*CACHES, "--starter", "thing", *options))
    arguments = shlex.split(re.search(r"cacheduel (layout .*)", said)[1])
    return Path(arguments[1]).read_text(), arguments, said


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("name", ["game.c", "game.cpp"])
def test_a_starter_has_the_games_header_and_its_ways_through_the_items(compiler, name):
    build_game(compiler, name)
    text, arguments, _ = starter_for()
    assert '#include "thing.h"' in text
    assert "CD_PIN(x);" in text
    assert "A list, in a shuffled order" in text
    assert sorted(re.findall(r"^CD_(EACH|SOME|LOOP)\((\w+)", text, re.MULTILINE)) == [
        ("EACH", "add"),
        ("LOOP", "walk"),
    ]
    assert "if (turn % 64 < 16) SET(u->rare, sum);" in text
    said = call(*arguments, "--variant", "reordered", "-o", "layouts.json").stdout
    assert "replace line 3 of my include/thing.h" in said
    assert "is for a model of your program" in " ".join(said.split())
    systems = read("layouts.json")["duels"][0]["about"]["struct"]["systems"]
    assert [it["visits_per_item"] for it in systems] == pytest.approx([1, 1], abs=0.05)


def test_a_header_that_needs_what_comes_before_it_gets_that():
    build_game(before="/* The game. */\n#define COLD 100\n")
    text, arguments, _ = starter_for()
    assert "#define COLD 100" in text
    call("check", "--add", arguments[1], *arguments[4:], "--n", "9")


def test_without_the_header_a_starter_has_a_copy_and_says_why():
    build_game()
    Path("my include/thing.h").unlink()
    text, arguments, said = starter_for("--starter", "ghost")
    assert "It has a copy of the struct, since" in said
    assert "there is no starter for ghost" in " ".join(said.split())
    assert "CD_PIN(x);" in text
    call("check", "--add", arguments[1], "--n", "9")


def test_a_class_can_be_named_without_its_namespace():
    Path("game.cpp").write_text(
        """namespace game { struct thing { int x; char name[60]; } all[9999]; }
        int main() { for (int i = 0; i < 99999; i++) game::all[i % 9999].x += i; }"""
    )
    compile_with(ANY_COMPILER, "-O2", "game.cpp", cpp=True)
    _, arguments, said = starter_for()
    assert arguments[1] == "thing_layout.c"
    assert "there is no starter" not in said


def test_a_list_that_main_walks_is_walked_as_a_list():
    Path("list.c").write_text(
        """#include <cacheduel/profile.h>
        #include <stdlib.h>
        struct link { struct link *next; char a[56]; float x; char b[60]; float speed, c[15]; };
        int main(void) {
            enum { N = 40000 };
            struct link *all = calloc(N, sizeof *all);
            CD_WATCH(all, N);
            static int order[N];
            for (int i = 0, j; i < N; i++) j = rand() % (i + 1), order[i] = order[j], order[j] = i;
            for (int i = 1; i < N; i++) all[order[i - 1]].next = &all[order[i]];
            for (int frame = 0; frame < 4; frame++) {
                for (struct link *it = &all[*order]; it; it = it->next) it->x += it->speed;
                CD_FRAME();
            }
            return all->x > 0;
        }"""
    )
    compile_with(ANY_COMPILER, "-O2", "list.c")
    _, said = profile("./a.out", options=CACHES)
    text = Path(re.search(r"cacheduel layout (\S+)", said)[1]).read_text()
    assert "A list, in a shuffled order" in text
    assert re.findall(r"^CD_(EACH|SOME|LOOP)\(", text, re.MULTILINE) == ["LOOP"]
