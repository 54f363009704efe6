"""`cacheduel cc` and `cacheduel c++` in the place of the compiler."""

import os
import shutil
from pathlib import Path

import pytest
from driver import BUILD, CACHEDUEL, DATA, call
from profiling import ANY_COMPILER, COMPILERS, CPP_OF, by_name, compile_with, profile

SOURCES = {
    "physics.c": "int bodies[500];"
    "void physics(void) { for (int i = 0; i < 500; i++) bodies[i]++; }",
    "sound.cpp": "#include <vector>\n"
    "struct Voice { int volume, pitch; }; std::vector<Voice> all(9);"
    'extern "C" void sound() { for (auto &it : all) it.volume++; }',
    "mod.c": "int loaded; void mod(void) { loaded++; }",
    "game.c": """#include <dlfcn.h>
        void physics(void), sound(void);
        int main(int count, char **words) {
            physics();
            sound();
            ((void (*)(void))dlsym(dlopen(words[1], RTLD_NOW), "mod"))();
        }""",
    "Makefile": "out/game: game.o physics.o sound.o mod.o\n"
    "\tmkdir out\n\tar rc physics.a physics.o\n"
    "\t$(CXX) -shared -Wl,-z,defs sound.o -o out/libsound.so\n"
    "\t$(CC) -shared mod.o -o out/libmod.so\n"
    "\t$(CC) -s -flto game.o physics.a -Lout -lsound -Wl,-rpath,$(CURDIR)/out -ldl -o $@\n"
    "CFLAGS = -O2 -fPIC -flto -Werror -MMD -D_FORTIFY_SOURCE=2\nCXXFLAGS = $(CFLAGS)\n",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
        project(game C CXX)
        set(CMAKE_BUILD_TYPE Release)
        add_library(physics STATIC physics.c)
        add_library(sound SHARED sound.cpp)
        target_precompile_headers(sound PRIVATE <vector>)
        add_library(mod MODULE mod.c)
        add_executable(game game.c)
        target_link_libraries(game physics sound ${CMAKE_DL_LIBS})""",
    "meson.build": """project('game', 'c', 'cpp',
        default_options: ['buildtype=release', 'werror=true'])
        shared_module('mod', 'mod.c')
        parts = [static_library('physics', 'physics.c'), shared_library('sound', 'sound.cpp')]
        executable('game', 'game.c', link_with: parts, dependencies: dependency('dl'))""",
}
BUILDS = {
    "make": "make",
    "cmake": "cmake -B out -G Ninja && ninja -C out",
    "meson": "meson setup out && ninja -C out",
}


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("system", BUILDS)
def test_a_whole_build_with_static_shared_and_loaded_libraries(compiler, system):
    if not shutil.which(system):
        pytest.skip(f"no {system}")
    for name, text in SOURCES.items():
        Path(name).write_text(text)
    tools = {
        "CC": f"cacheduel cc --compiler={compiler}",
        "CXX": f"cacheduel c++ --compiler={CPP_OF[compiler]}",
        "PATH": f"{CACHEDUEL.parent}:{os.environ['PATH']}",
    }
    call("-c", BUILDS[system], program="sh", env=tools)
    call("out/libmod.so", program="out/game")
    found, said = profile("out/game", "out/libmod.so")
    assert {"physics", "sound", "mod"} <= set(by_name(found["functions"]))
    assert by_name(by_name(found["types"])["Voice"]["fields"])["volume"]["writes"] >= 9
    assert not any("sound" in it or "mod" in it for it in found["untraced"]["libraries"])
    assert found["untraced"]["function_count"] == 0
    assert "Warning" not in said


def test_what_was_not_traced_is_named():
    Path("physics.c").write_text(SOURCES["physics.c"])
    Path("game.c").write_text("int a; void physics(void); int main() { physics(); return a; }")
    call("-O0", "-c", "physics.c", program=ANY_COMPILER)
    compile_with(ANY_COMPILER, "-O2", "-static", "game.c", "physics.o")
    found, said = profile("./a.out")
    assert found["untraced"]["functions"] == ["physics"]
    assert "ran too briefly for its time to be sampled" in said
    call("a.out", program="strip")
    assert "a.out has no debug information" in profile("./a.out")[1]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_atomics_keep_their_meaning(compiler):
    Path("atomics.c").write_text(
        """#include <assert.h>
        #define TRY(type) { static type a; type b = 1; \\
            __atomic_store_n(&a, 12, 0); assert(__atomic_fetch_add(&a, 3, 0) == 12); \\
            assert(__atomic_sub_fetch(&a, 1, 5) == 14 && __atomic_and_fetch(&a, 7, 2) == 6); \\
            assert(__atomic_or_fetch(&a, 3, 3) == 7 && __atomic_xor_fetch(&a, 9, 4) == 14); \\
            assert(__atomic_fetch_nand(&a, 6, 5) == 14 && __atomic_exchange_n(&a, 5, 5) == ~6); \\
            assert(!__atomic_compare_exchange_n(&a, &b, 2, 0, 5, 5) && b == 5); \\
            assert(__atomic_compare_exchange_n(&a, &b, 2, 0, 5, 5)); \
            assert(__atomic_load_n(&a, 2) == 2); }
        int main() {
            TRY(signed char) TRY(short) TRY(int) TRY(long) TRY(__int128)
            __atomic_thread_fence(5);
        }"""
    )
    compile_with(compiler, "-O2", "-w", "atomics.c", "-latomic")
    call(program="./a.out")
    assert profile("./a.out")[0]["accesses"] >= 40


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_marks_compile_to_nothing_in_an_ordinary_build(compiler):
    flags = ("-O2", "-Wall", "-Wextra", "-Werror", "-I", BUILD / "kit")
    call(*flags, DATA / "profile/walks.c", program=compiler)
    assert b"cd_profile" not in Path("a.out").read_bytes()
    call("zones", 2, program="./a.out")


def test_questions_and_errors_are_the_compilers_own():
    for question in ("--version", "-dumpversion", "-v"):
        ours, theirs = compile_with(ANY_COMPILER, question), call(question, program=ANY_COMPILER)
        assert (ours.stdout, ours.stderr) == (theirs.stdout, theirs.stderr)
    assert "absent.c" in compile_with(ANY_COMPILER, "absent.c", status=1).stderr
    assert "cannot run absent" in call("cc", "--compiler=absent", "a.c", status=2).stderr
    assert "--compiler=clang" in call("cc", "--compiler", "clang", status=2).stderr
