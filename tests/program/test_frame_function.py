"""`profile --frame-function`, for programs that have no marks."""

from pathlib import Path

import pytest
from driver import call, read
from profiling import ANY_COMPILER, CACHES, COMPILERS, built, by_name, compile_with, profile


def named(function, *more):
    return (*CACHES, "--frame-function", function, *more)


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize(
    "function",
    ["present", "game::Screen::flip", "flip", "vsync", "submit", "draw(int)", "_ZN4game4drawEd"],
)
def test_each_call_ends_a_frame_whether_it_is_traced_or_not(compiler, function):
    program = built("unmarked.cpp", compiler)
    done = call("profile", *named(function, "--frames", "5-7"), "-o", "p.json", program)
    assert done.stdout == call(program=program).stdout
    found = read("p.json")["profile"]
    assert (found["first_frame"], found["frames"]) == (5, 3)
    assert by_name(found["functions"])["update"]["misses"][0] == pytest.approx(6 * 1024, abs=4)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        ("draw", "and 'game::draw("),
        ("tick", "the compiler has inlined it"),
        ("lip", "has no function lip"),
        ("save", "game::save() has not been called"),
        ("printf", "printf is in code that `cacheduel cc` did not compile"),
    ],
)
def test_a_function_that_cannot_end_frames_gives_the_cause_and_no_profile(function, cause):
    done = call("profile", *named(function), "-o", "p.json", built("unmarked.cpp"), status=2)
    assert cause in done.stderr
    assert not Path("p.json").exists()


def test_static_functions_of_one_name_are_ambiguous():
    step = "volatile int %s; __attribute__((noinline)) static void step(void) { %s++; }"
    Path("a.c").write_text(step % ("a", "a") + "void other(void) { step(); }")
    Path("b.c").write_text(step % ("b", "b") + "int main(void) { step(); }")
    compile_with(ANY_COMPILER, "-O2", "a.c", "b.c")
    said = call("profile", *named("step"), "./a.out", status=2).stderr
    assert "several functions are called step" in said


def test_the_function_may_be_in_a_plugin_of_a_forked_process_and_replaces_the_marks():
    Path("plugin.c").write_text("volatile int shown; void show(void) { shown++; }")
    Path("host.c").write_text(
        """#include <cacheduel/profile.h>
        #include <dlfcn.h>
        #include <unistd.h>
        int main(void) {
            if (daemon(1, 1)) return 1;
            void (*show)(void) = (void (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "show");
            for (int i = 0; i <= 4; i++) { CD_FRAME(); show(); CD_FRAME(); }
        }"""
    )
    compile_with(ANY_COMPILER, "-O2", "-fPIC", "-shared", "plugin.c", "-o", "plugin.so")
    compile_with(ANY_COMPILER, "-O2", "host.c", "-ldl")
    assert profile("./a.out", options=named("show"))[0]["frames"] == 4
