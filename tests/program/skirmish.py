"""A small game for the tests of a profile's pages. It has two files named update.cpp, a long
name, subclasses, many small functions and a heavy frame. A second build has smaller units and
more AI."""

import tempfile
from functools import cache
from pathlib import Path

from driver import CRASHES_QUIETLY, call
from profiling import ANY_COMPILER, CACHES, compile_with

LONG_NAME = "Roster::count_the_living_units_that_stand_within_reach_of_the_captain"
HEAVY_FRAME = 7
CHORES = 30
SOURCES = {
    "game.hpp": """
#define ALONE __attribute__((noinline))
struct Unit { float x, y; char notes[NOTES]; int health; };
struct Shape { virtual ~Shape() = default; float radius = 1; char notes[116] = {}; };
struct Circle : Shape { float turn = 0; };
struct Box : Shape { float side = 0; };
enum { UNITS = 8000, SHAPES = 2000 };
extern Unit units[UNITS];
extern volatile char map[64 * 200000];
void think();
void collide();
""",
    "ai/update.cpp": """#include "../game.hpp"
ALONE static void tick() {
    for (int i = 0; i < (NOTES > 4 ? 1000 : 3000); i++)
        map[64 * i] = 1; // plan
}
void think() { tick(); }
""",
    "physics/update.cpp": """#include "../game.hpp"
ALONE static void tick() {
    for (Unit &unit : units)
        unit.x += unit.y < 1 ? 1 : 2; // a long remark, which makes the line far wider than a phone
}
void collide() { tick(); }
""",
    "main.cpp": f"""#include "game.hpp"
#include <cacheduel/profile.h>
#include <csignal>
alignas(64) Unit units[UNITS];
volatile char map[64 * 200000];
Circle circles[SHAPES];
Box boxes[SHAPES];
struct Roster {{
    ALONE static void {LONG_NAME.split("::")[1]}() {{
        for (int i = 0; i < 1500; i++) map[64 * (5000 + i)] = 1;
    }}
}};
#define CHORES(DO) {" ".join(f"DO({it})" for it in range(1, CHORES + 1))}
#define DEFINE(N) ALONE void chore_##N() {{ \\
    for (int i = 0; i < 3 * N; i++) map[64 * (10000 + 100 * N + i)] = 1; }}
#define RUN(N) chore_##N();
CHORES(DEFINE)
ALONE void grow() {{
    for (int i = 0; i < SHAPES; i++) circles[i].radius += 1;
    for (int i = 0; i < SHAPES; i++) boxes[i].radius += 2;
}}
ALONE void load_level() {{
    for (int i = 0; i < 150000; i++) map[64 * (20000 + i)] = 1;
}}
int main(int count, char **) {{
    for (int frame = 0; frame < 40; frame++) {{
        {{ CD_ZONE("physics <b>"); collide(); }}
        {{ CD_ZONE("ai"); think(); }}
        {LONG_NAME}();
        CHORES(RUN)
        grow();
        if (frame == {HEAVY_FRAME}) load_level();
        if (frame == 12 && count > 1) std::raise(SIGSEGV);
        CD_FRAME();
    }}
}}
""",
}

_folder = tempfile.TemporaryDirectory()
FOLDER = Path(_folder.name)


@cache
def _built(notes):
    for name, text in SOURCES.items():
        if not (FOLDER / name).exists():
            (FOLDER / name).parent.mkdir(exist_ok=True)
            (FOLDER / name).write_text(text)
    program = FOLDER / str(notes) / "skirmish"
    program.parent.mkdir()
    flags = ("-O2", "-std=c++17", f"-DNOTES={notes}", "-o", program)
    files = (it for it in SOURCES if it.endswith(".cpp"))
    compile_with(ANY_COMPILER, *files, *flags, cpp=True, cwd=FOLDER)
    return program


@cache
def profiled(name):
    """The results file of "before", "after" or "crash". Frames 1 to 20 of 39 are traced."""
    command = [_built(4 if name == "after" else 244), *["crash"] * (name == "crash")]
    how = {"cwd": FOLDER, "env": CRASHES_QUIETLY, "status": 139 if name == "crash" else 0}
    call("profile", *CACHES, "--frames", "1-20", "-o", f"{name}.json", "--", *command, **how)
    return FOLDER / f"{name}.json"
