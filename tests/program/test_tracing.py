"""The tracer sees ordinary code, and leaves what that code does unchanged."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from driver import BUILD, CACHEDUEL, DATA, ROOT, call, duel_file, entries, read
from profiling import ANY_COMPILER, CACHES, COMPILERS, CPP_OF, by_name, compile_with, profile

each_compiler = pytest.mark.parametrize("compiler", COMPILERS)
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="not x86-64")
NATIVE = "-march=native" if platform.machine() == "x86_64" else "-DNATIVE"
LINES = 2**20 // 64


def profile_of(source, compiler, *flags, name="game.c", arguments=()):
    Path(name).write_text(source)
    compile_with(compiler, "-w", name, *flags, cpp=name.endswith("pp"))
    return profile("./a.out", *arguments)


@each_compiler
@pytest.mark.parametrize("flags", [("-O3", NATIVE), ("-Os", "-fPIC", "-D_FORTIFY_SOURCE=2")])
def test_every_way_to_reach_memory_is_seen(compiler, flags):
    source = DATA / "profile/accesses.cpp"
    compile_with(compiler, *flags, source, cpp=True)
    symbols = by_name(profile("./a.out")[0]["symbols"])
    ways = {name: row["misses"][0] for name, row in symbols.items() if name.startswith("way_")}
    assert len(ways) >= 11
    assert ways == pytest.approx(dict.fromkeys(ways, LINES), abs=LINES / 25)


@each_compiler
@pytest.mark.parametrize("flags", ["-O0", "-O2 -fPIC -fstack-protector-all", f"-O3 {NATIVE}"])
def test_a_traced_program_behaves_as_the_plain_one(compiler, flags):
    build = (*flags.split(), "-pthread", DATA / "profile/control_flow.cpp", "-o")
    call(*build, "plain", program=CPP_OF[compiler])
    compile_with(compiler, *build, "traced", cpp=True)
    expected = call(program="./plain").stdout
    assert call(program="./traced").stdout == expected
    assert call("profile", *CACHES, "-o", "p.json", "./traced").stdout == expected
    assert by_name(read("p.json")["profile"]["symbols"])["after_the_escape"]["accesses"] > 256


@pytest.mark.skipif(not shutil.which("csmith"), reason="no Csmith")
def test_random_programs_print_the_same_checksum():
    compilers = [it for it in ("gcc", "clang") if shutil.which(it)]
    script = ROOT / "scripts/lib/random_programs.py"
    report = subprocess.check_output(
        [sys.executable, script, CACHEDUEL, "14", *compilers], text=True
    )
    assert report.startswith("14 of 14 programs")


@each_compiler
def test_a_struct_that_is_passed_by_value_is_used(compiler):
    found, said = profile_of(
        """struct vector { float x, y, z; };
        struct body { struct vector place, speed; int moves; float mass; } bodies[50000];
        __attribute__((weak)) struct vector sum(struct vector a, struct vector b) {
            return (struct vector){a.x + b.x, a.y + b.y, a.z + b.z};
        }
        int main(void) {
            for (struct body *it = bodies; it < bodies + 50000; it++)
                if (!it->moves) it->place = sum(it->place, it->speed);
        }""",
        compiler,
        "-O2",
    )
    assert by_name(found["types"])["body"]["uses"][0]["used_bytes"] == 28
    assert "Nothing here is worth changing" in said


@each_compiler
def test_a_vectorised_loop_does_not_seem_to_use_its_neighbours(compiler):
    found, said = profile_of(
        """struct spark { int life, colour, x, y; } sparks[100000];
        int main(int count) {
            int alive = 0;
            for (int i = 0; i < 100000 * count; i++) alive += sparks[i].life > 0;
            return alive;
        }""",
        compiler,
        "-O3",
        NATIVE,
    )
    assert "spark has 16 bytes, and only 4 of them are hot" in said
    assert by_name(found["types"])["spark"]["line_use"] == pytest.approx(0.25, abs=0.01)


@each_compiler
def test_no_library_takes_the_build_for_a_sanitizers(compiler):
    plain = call("-dM", "-E", "-x", "c++", os.devnull, program=CPP_OF[compiler]).stdout
    traced = compile_with(compiler, "-dM", "-E", "-x", "c++", os.devnull, cpp=True).stdout
    added = set(traced.splitlines()) - set(plain.splitlines())
    assert added - {"#define __GCC_HAVE_DWARF2_CFI_ASM 1"} == {"#define CD_PROFILING 1"}
    source = """#include <atomic>
        #include <memory>
        #ifdef __has_feature
        static_assert(!__has_feature(address_sanitizer));
        #endif
        std::atomic<std::shared_ptr<int>> setting;
        int main() { setting.store(std::make_shared<int>(0)); return *setting.load(); }"""
    profile_of(source, compiler, "-std=c++20", "-O2", name="game.cpp")


@pytest.mark.skipif(not shutil.which("pkg-config"), reason="no pkg-config")
@each_compiler
def test_abseils_tables_work_with_its_compiled_library(compiler):
    asked = ["pkg-config", "--cflags", "--libs", "absl_flat_hash_map"]
    flags = subprocess.run(asked, capture_output=True, text=True, check=False)
    if flags.returncode:
        pytest.skip("no Abseil")
    source = """#include <absl/container/flat_hash_map.h>
        int main() {
            absl::flat_hash_map<int, int> gold;
            for (int i = 0; i < 50000; i++) gold[i % 30000] += i;
            return gold[7] != 30014;
        }"""
    found, _ = profile_of(
        source, compiler, "-O2", "-DNDEBUG", *flags.stdout.split(), name="game.cpp"
    )
    assert found["misses"][0] > 30000


@pytest.mark.skipif(not list(Path("/usr/include/c++").glob("v1/vector")), reason="no libc++")
def test_libcxx_links_and_gives_its_types():
    source = """#include <vector>
        struct Unit { int health, gold; };
        int main() { std::vector<Unit> all(9000); for (volatile Unit &it : all) it.gold = 1; }"""
    found, _ = profile_of(source, "clang", "-O2", "-stdlib=libc++", name="game.cpp")
    assert by_name(by_name(found["types"])["Unit"]["fields"])["gold"]["writes"] >= 9000


@each_compiler
@pytest.mark.parametrize("host_is_traced", [True, False])
def test_a_plugin_with_thread_local_data_can_be_loaded_again_and_again(compiler, host_is_traced):
    Path("mod.c").write_text(
        """_Thread_local volatile char notes[1 << 16];
        void work(void) { for (int i = 0; i < 1 << 16; i += 64) notes[i] = 1; }"""
    )
    Path("host.c").write_text(
        """#include <dlfcn.h>
        int main(void) {
            for (int i = 0; i < 3; i++) {
                void *mod = dlopen("./mod.so", RTLD_NOW);
                ((void (*)(void))dlsym(mod, "work"))();
                dlclose(mod);
                for (volatile int wait = 0; wait < 5000000; wait++) {}
            }
        }"""
    )
    compile_with(compiler, "-O2", "-fPIC", "-shared", "mod.c", "-o", "mod.so")
    if host_is_traced:
        compile_with(compiler, "-O2", "host.c", "-ldl")
    else:
        call("-O2", "host.c", "-ldl", program=compiler)
    call(program="./a.out")
    accesses = by_name(profile("./a.out")[0]["symbols"])["work"]["accesses"]
    assert 3 * 1024 <= accesses < 2 * 3 * 1024 + 99


def test_the_programs_own_allocator_is_linked_and_traced():
    Path("heap.c").write_text(
        """static _Alignas(16) char pool[1 << 24]; static unsigned long used;
        void *malloc(unsigned long bytes) {
            used += (bytes + 15) / 16 * 16;
            return pool + sizeof pool - used;
        }
        void free(void *block) {}"""
    )
    compile_with(ANY_COMPILER, "-O2", "-fno-builtin", "-c", "heap.c")
    call("rc", "libheap.a", "heap.o", program="ar")
    source = """#include <stdlib.h>
        void *volatile kept;
        int main(void) { for (int i = 999; i--;) *(volatile int *)(kept = malloc(64)) = i; }"""
    found, _ = profile_of(source, ANY_COMPILER, "-O2", "libheap.a")
    assert by_name(found["symbols"])["malloc"]["accesses"] > 999
    assert by_name(found["allocations"])["game.c:3"]["blocks"] == 999


def test_functions_that_the_compiler_has_merged_count_as_traced():
    twin = "long *{}(long *all, int i) {{ return i < 0 || i >= count ? 0 : &all[i * 3 % count]; }}"
    source = f"""int count = 9; long units[9]; {twin.format("unit")} {twin.format("same_unit")}
        int main(int n) {{ return unit(units, n) != same_unit(units, n); }}"""
    found, said = profile_of(source, ANY_COMPILER, "-O3")
    assert found["untraced"]["function_count"] == 0
    assert "Warning" not in said


@on_x86
@pytest.mark.parametrize("flag", ["-masm=intel", "-fnon-call-exceptions", "-fsplit-stack", "-m32"])
def test_a_flag_that_cannot_be_traced_is_named(flag):
    Path("game.c").write_text("int main(void) {}")
    said = compile_with(ANY_COMPILER, flag, "-c", "game.c", status=2).stderr
    assert f"built with {flag} cannot be traced" in said


@pytest.mark.parametrize("arguments", [(), ("on a thread",)])
def test_a_plugin_in_a_plain_host_has_the_misses_of_its_stack_and_of_the_hosts_data(arguments):
    Path("mod.c").write_text(
        """void work(volatile char *hosts) {
            volatile char own[1 << 20];
            for (int i = 0; i < 1 << 20; i += 64) own[i] = hosts[i];
        }"""
    )
    Path("host.c").write_text(
        """#include <dlfcn.h>
        #include <pthread.h>
        #include <stdlib.h>
        void *run(void *data) {
            ((void (*)(void *))dlsym(dlopen("./mod.so", RTLD_NOW), "work"))(data);
            return 0;
        }
        int main(int count, char **words) {
            pthread_t thread;
            void *data = calloc(1, 1 << 20);
            if (count == 1) return run(data) != 0;
            return pthread_create(&thread, 0, run, data) || pthread_join(thread, 0);
        }"""
    )
    compile_with(ANY_COMPILER, "-O2", "-fPIC", "-shared", "mod.c", "-o", "mod.so")
    call("host.c", "-pthread", "-ldl", program=ANY_COMPILER)
    work = by_name(profile("./a.out", *arguments)[0]["symbols"])["work"]
    assert work["misses"][0] == pytest.approx(2 * LINES, rel=0.02)


@each_compiler
def test_a_thread_that_never_leaves_its_loop_is_traced_in_later_frames(compiler):
    Path("game.c").write_text(
        """#include <cacheduel/profile.h>
        #include <pthread.h>
        volatile long stop, rounds;
        void *spin(void *unused) { while (!stop) rounds++; return 0; }
        int main(void) {
            pthread_t thread;
            pthread_create(&thread, 0, spin, 0);
            for (int frame = 0; frame < 8; frame++, CD_FRAME()) {
                for (long until = rounds + 9999; rounds < until;) {}
            }
            stop = 1;
            return pthread_join(thread, 0);
        }"""
    )
    compile_with(compiler, "-O2", "-pthread", "game.c")
    call("profile", *CACHES, "--frames", "4-6", "-o", "late.json", "--", "./a.out")
    assert by_name(read("late.json")["profile"]["symbols"])["spin"]["accesses"] > 9999


def test_a_fortified_strcpy_is_seen():
    source = """#include <string.h>
    char from[1 << 20], to[1 << 20];
    __attribute__((noinline)) void copy(char *text) { strcpy(to, text); }
    int main(void) { memset(from, 1, sizeof from - 1); copy(from); }"""
    symbols = profile_of(source, ANY_COMPILER, "-O2", "-D_FORTIFY_SOURCE=2")[0]["symbols"]
    assert by_name(symbols)["copy"]["misses"][0] == pytest.approx(2 * LINES, rel=0.02)


def test_a_negative_length_is_not_simulated():
    source = """#include <signal.h>
    #include <stdlib.h>
    #include <string.h>
    void leave(int signal) { exit(0); }
    char *volatile nowhere;
    volatile int length = -1;
    int main(void) { signal(SIGSEGV, leave); memset(nowhere, 1, length); return 1; }"""
    assert profile_of(source, ANY_COMPILER)[0]["accesses"] < 99


def test_a_mapping_keeps_its_site_when_its_head_is_cut_off():
    source = """#include <sys/mman.h>
    int main(void) {
        char *arena = mmap(0, 2 << 20, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        munmap(arena, 1 << 20);
        for (int i = 1 << 20; i < 2 << 20; i += 64) arena[i] = 1;
    }"""
    sites = by_name(profile_of(source, ANY_COMPILER)[0]["allocations"])
    assert sites["game.c:3"]["misses"][0] == LINES


def test_streams_that_stop_at_the_ends_of_pages_give_the_same_figures_each_time():
    source = """volatile char a[1 << 20], b[1 << 20], c[4 << 20], pause;
    int main(void) {
        for (int page = 0; page < 512; page++) {
            for (int i = 0; i < 640; i++) pause = a[page % 128 * 8192 + i / 10 * 64];
            for (int i = 0; i < 640; i++) pause = b[page % 128 * 8192 + i / 10 * 64];
            c[page % 128 * 3 * 4096] = 1;
        }
    }"""
    first = profile_of(source, ANY_COMPILER, "-O1")[0]["misses"]
    assert [profile("./a.out")[0]["misses"] for _ in range(5)] == [first] * 5


@on_x86
def test_a_program_can_be_started_by_the_loader():
    Path("game.c").write_text("volatile int score; int main(void) { score = 1; }")
    compile_with(ANY_COMPILER, "-O2", "game.c")
    assert "main" in by_name(profile("/lib64/ld-linux-x86-64.so.2", "./a.out")[0]["symbols"])


@on_x86
@pytest.mark.skipif(not shutil.which("clang"), reason="no Clang")
@pytest.mark.parametrize(
    "flags", [("-target", "riscv64-linux-gnu"), ("--target=riscv64-linux-gnu",)]
)
def test_code_for_another_processor_is_refused(flags):
    Path("game.c").write_text("int main(void) {}")
    said = compile_with("clang", *flags, "-c", "game.c", status=1).stderr
    assert "cannot trace code for riscv64" in said


def test_a_section_of_clangs_own_draws_no_warning():
    section = r".section \".linker-options\",\"e\",@llvm_linker_options\n.previous"
    Path("game.c").write_text(f'__asm__("{section}"); int main(void) {{}}')
    assert compile_with(ANY_COMPILER, "game.c").stderr == ""


@on_x86
@each_compiler
def test_assembly_that_a_person_wrote_is_left_alone(compiler):
    Path("seven.S").write_text(
        """.globl seven; .type seven, @function
        seven: .cfi_startproc
            movl $7, %eax
            ret
        .cfi_endproc
        .section .note.GNU-stack, "", @progbits"""
        + "\n"
    )
    source = "int seven(void), a; int main(void) { a = seven(); return a - 7; }"
    profile_of(source, compiler, "-O2", "-pipe", "seven.S")
    assert "seven.traced" not in call("a.out", program="nm").stdout


@each_compiler
def test_a_wrapper_of_one_word_is_that_compiler(compiler):
    Path("game.cpp").write_text("int a; int main() { a++; }")
    wrapper = BUILD / f"cacheduel-{CPP_OF[compiler]}"
    assert (
        call("--version", program=wrapper).stdout
        == call("--version", program=CPP_OF[compiler]).stdout
    )
    call("-O2", "game.cpp", program=wrapper)
    assert by_name(profile("./a.out")[0]["allocations"])["a"]["accesses"] == 2


SPINNING = """#include <cacheduel/profile.h>
    #include <time.h>
    volatile long steps;
    void think(void);
    int main(void) {
        while (clock() < CLOCKS_PER_SEC / 2) {
            CD_FRAME();
            think();
            steps++;
        }
    }"""


@pytest.mark.parametrize("frames", ["1-", "1"])
def test_code_that_is_not_traced_is_named_with_its_share_of_the_time(frames):
    body = "for (volatile long i = 0; i < 999999; i++) {}"
    Path("think.c").write_text(f"void think(void) {{ {body} {body} }}")
    Path("game.c").write_text(SPINNING)
    call("-O1", "-fPIC", "-shared", "think.c", "-o", "libthink.so", program=ANY_COMPILER)
    call("-O1", "-c", "think.c", program=ANY_COMPILER)
    for part, name in (("./libthink.so", "libthink.so"), ("think.o", "think")):
        compile_with(ANY_COMPILER, "-O2", "game.c", part)
        found, said = profile("./a.out", options=(*CACHES, "--frames", frames))
        untraced = found["untraced"]
        assert untraced["parts"][0]["name"] == name
        assert untraced["parts"][0]["share"] > 0.8
        assert untraced["was_tracing"] == (frames == "1-")
        assert f"of the time goes to code that is not traced: {name} " in said.split("L1 misses")[0]


WORLD = """#include <stdlib.h>
    enum { COUNT = 30000 };
    struct unit { struct unit *next; float cold[20], x, speed; };
    struct world { struct unit *first, *units; float total; };
    static void *create_world(void) {
        struct world *world = calloc(1, sizeof *world);
        world->units = aligned_alloc(4096, 4096 * 704);
        for (long i = 0; i < COUNT; i++) {
            struct unit *unit = &world->units[i * 7919 % COUNT];
            *unit = (struct unit){world->first, .speed = 1};
            world->first = unit;
        }
        return world;
    }
    __attribute__((noinline)) static void play(struct world *world) {
        for (struct unit *it = world->first; it; it = it->next) world->total += it->x;
        for (int i = 0; i < COUNT; i++) world->units[i].x += world->units[i].speed;
    }
    """


@each_compiler
def test_analyze_and_profile_give_the_same_misses_for_the_same_code(compiler):
    duel_file(
        WORLD
        + """static void *create(struct cd_duel *duel) { return create_world(); }
        static void frame(void *world, struct cd_duel *duel) { play(world); }
        static void answer(const void *it, struct cd_duel *duel) {
            cd_answer_bytes(duel, "total", &((const struct world *)it)->total, 4);
        }
        CD_CASE(mine, list, .create = create, .frame = frame, .answer = answer);"""
    )
    selectors = ("--add", "mine.c", "--n", "30k", "--toolchain", f"{compiler} -O2")
    call("analyze", *selectors, *CACHES, "-o", "a.json")
    (entry,) = read("a.json")["duels"][0]["entries"]
    main = """#include <cacheduel/profile.h>
        int main(void) {
            struct world *world = create_world();
            for (int i = 0; i < 6; i++) { play(world); CD_FRAME(); }
        }"""
    found, _ = profile_of(WORLD + main, compiler, "-O2")
    levels = entry["cache"]["levels"]
    assert levels[0]["chained"] > 25000
    for analyzed, profiled in (
        ("misses_per_frame", "misses"),
        ("scattered",) * 2,
        ("chained",) * 2,
    ):
        assert [it[analyzed] for it in levels] == pytest.approx(found[profiled], rel=0.01, abs=9)
    assert entry["cache"]["tlb"]["misses_per_frame"] == pytest.approx(found["tlb_misses"], abs=9)


def test_a_library_fill_counts_as_its_vector_loop_and_a_sort_as_time_in_the_library():
    duel_file(
        """#include <stdlib.h>
        #include <string.h>
        static int cells[50000];
        static volatile int count = 50000;
        static void by_memset(void *state, struct cd_duel *duel) { memset(cells, 0, count * 4); }
        static void by_loop(void *state, struct cd_duel *duel) {
            for (volatile int *it = cells, *end = it + count; it < end; it++) *it = 0;
        }
        static int compare(const void *a, const void *b) { return 0; }
        static void by_sorting(void *state, struct cd_duel *duel) {
            qsort(cells, count, 4, compare);
        }
        static void answer(const void *state, struct cd_duel *duel) {
            cd_answer_bytes(duel, "cell", cells, 4);
        }
        CD_CASE(mine, loop, .frame = by_loop, .answer = answer);
        CD_CASE(mine, memset, .frame = by_memset, .answer = answer);
        CD_CASE(mine, sorting, .frame = by_sorting, .answer = answer);"""
    )
    said = call("analyze", "--add", "mine.c", "--n", "50k", *CACHES, "-o", "a.json").stdout
    found = {name: it["cache"] for name, it in entries(read("a.json")["duels"][0]).items()}
    assert found["memset"]["instructions_per_frame"] / 50000 == pytest.approx(0.2, abs=0.05)
    assert found["memset"]["library"] is None
    assert "memset should be faster than loop" in said
    assert found["sorting"]["library_share"] > 0.25
    assert found["sorting"]["instructions_per_frame"] is None
    assert "libc.so.6, where it spends" in found["sorting"]["unseen"][-1]
