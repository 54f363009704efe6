"""`profile` and `analyze`, as built for aarch64, under qemu. Run by .ci/arm."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
CACHEDUEL = (HERE / "emulate", Path(os.environ["AARCH64_PREFIX"], "bin", "cacheduel"))
QEMU = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu")
CACHES = ("--caches", "L1=32K/8/64,L2=512K/8/64")
GCC, CLANG = "aarch64-linux-gnu-gcc", "clang --target=aarch64-linux-gnu"
LINES = (1 << 20) // 64  # in each block of loops.c


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*command, status=0):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    return done


def traced(compiler):
    return (*CACHEDUEL, "cc", *f"--compiler={compiler}".split())


def results_of(program, command, *arguments):
    done = run(*program, command, *CACHES, "-o", "results.json", *arguments)
    return json.loads(Path("results.json").read_text()), done


def profile(*command, options=()):
    """Intrinsics count for the function that calls them."""
    options = ("--library", "/usr", *options)
    results, done = results_of(CACHEDUEL, "profile", *options, "--", *QEMU, *command)
    assert "did not compile" not in done.stderr
    return results["profile"], done.stdout


@pytest.mark.parametrize("compiler", [GCC, CLANG])
@pytest.mark.parametrize("architecture", ["armv8-a", "armv8.1-a"])
def test_loops_miss_as_arithmetic_says(compiler, architecture):
    run(*traced(compiler), "-O2", f"-march={architecture}", HERE / "loops.c", "-o", "loops")
    functions = {it["name"]: it for it in profile("./loops")[0]["functions"]}
    for name, accesses, misses in [
        ("load_structures", LINES, LINES),
        ("load_across_lines", LINES / 2, LINES),
        ("load_lanes", LINES / 2, LINES / 2),
        ("store_pairs", 8 * LINES, LINES),
        ("load_words", 8 * LINES, LINES),
        ("store_bytes", LINES, LINES),
        ("add_atomically", 2 * LINES, LINES),
        ("fill", LINES, LINES),
    ]:
        found = functions[name]["accesses"], *functions[name]["misses"]
        assert found == pytest.approx((accesses, misses, misses), abs=8), name  # for the stack


@pytest.mark.parametrize(
    ("compiler", "flags", "processor"),
    [
        (GCC, "-O0 -fstack-clash-protection", "cortex-a53"),
        (GCC, "-O2 -mtls-dialect=trad -fstack-clash-protection", "cortex-a53"),
        (GCC, "-O2 -march=armv8.2-a+sve -fno-tree-vectorize", "max,sve-default-vector-length=64"),
        (GCC, "-O3 -mbranch-protection=standard", "max,pauth-impdef=on"),
        (CLANG, "-O2", "cortex-a53"),
        (CLANG, "-Oz -mbranch-protection=standard -march=armv8.3-a", "max,pauth-impdef=on"),
    ],
)
@pytest.mark.parametrize("locals_file", ["locals.o", "locals.so"])
def test_a_program_prints_the_same_when_traced(compiler, flags, processor, locals_file):
    kind = "-c" if locals_file.endswith(".o") else "-shared"
    program = ("-cpu", processor, "./hazards")

    def build(*command):
        run(*command, *flags.split(), "-fPIC", kind, HERE / "locals.c", "-o", locals_file)
        sources = (HERE / "hazards.cpp", f"./{locals_file}")
        run(*command, *flags.split(), *sources, "-lstdc++", "-o", "hazards")

    build(*compiler.split())
    expected = run(*QEMU, *program).stdout
    build(*traced(compiler))
    assert run(*QEMU, *program).stdout == expected
    found, output = profile(*program)
    assert output == expected
    assert found["threads"] == 3
    assert found["accesses"] > 2_000_000


@pytest.mark.parametrize(
    ("compiler", "flags"), [(GCC, "-O2 -mbranch-protection=standard"), (CLANG, "-O2")]
)
def test_a_named_function_ends_frames(compiler, flags):
    source = HERE.parent / "data/profile/unmarked.cpp"
    run(*traced(compiler), *flags.split(), source, "-o", "game")
    program = ("-cpu", "max,pauth-impdef=on", "./game")
    found, output = profile(*program, options=("--frame-function", "present", "--frames", "5-7"))
    assert output == run(*QEMU, *program).stdout
    assert found["frames"] == 3
    assert found["misses"][0] == pytest.approx(6 * 1024, abs=16)


@pytest.mark.parametrize("compiler", [GCC, CLANG])
def test_nothing_is_recorded_between_an_exclusive_load_and_its_store(compiler):
    """A processor may then fail the store for ever, though qemu never does."""
    Path("swap.s").write_text(
        "swap:\n.cfi_startproc\n.L1:\nldaxr x3, [x0]\ncmp x3, x1\nb.eq .L2\nclrex\nret\n"
        '.L2:\nadd x3, x3, x2\nstlxr w4, x3, [x0]\ncbnz w4, .L1\nret\n.cfi_endproc\n\t.ident\t""\n'
    )
    run(*traced(compiler), "-c", "swap.s")
    code = run("aarch64-linux-gnu-objdump", "--disassemble", "--no-show-raw-insn", "swap.o").stdout
    names = " ".join(re.findall(r":\t(\S+)", code))
    assert re.search(r"ldaxr cmp b.eq clrex adrp .* ret add stlxr adrp", names)


@pytest.mark.parametrize("compiler", [GCC, CLANG])
def test_scalable_accesses_are_refused(compiler):
    Path("first.c").write_text(
        "#include <arm_sve.h>\nsvint32_t first(svbool_t on, int *at) { return svld1(on, at); }\n"
    )
    done = run(*traced(compiler), "-O2", "-march=armv8.2-a+sve", "-c", "first.c", status=1)
    assert "cannot trace first, since it uses SVE" in done.stderr


@pytest.mark.parametrize("pattern", ["hotcold", "scenegraph"])
def test_analyze_finds_the_misses_that_it_finds_on_this_machine(pattern):
    def misses(*program):
        results, _ = results_of(program, "analyze", pattern, "--n", "4000")
        return {
            it["variant"]: it["cache"]["levels"][0]["misses_per_item"]
            for it in results["duels"][0]["entries"]
            if it["cache"] and not it["library"]
        }

    found, here = misses(*CACHEDUEL), misses(os.environ["NATIVE_CACHEDUEL"])
    assert len(found) >= 4
    assert found == pytest.approx(here, rel=0.05)


def test_analyze_finds_the_misses_that_arithmetic_says():
    results, _ = results_of(CACHEDUEL, "analyze", "hotcold", "--n", "10k")
    caches = {it["variant"]: it["cache"] for it in results["duels"][0]["entries"]}
    for variant, bytes_fetched in [("fat", 64), ("split_parallel", 16), ("soa_simd", 16)]:
        misses = caches[variant]["levels"][0]["misses_per_item"]
        assert misses == pytest.approx(bytes_fetched / 64, rel=0.02)
        assert caches[variant]["line_utilization"] == pytest.approx(16 / bytes_fetched, rel=0.02)
