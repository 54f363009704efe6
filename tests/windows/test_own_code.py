"""Duels, structs and programs of a user's, with MinGW's GCC and with clang-cl."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from on_windows import (
    CACHEDUEL,
    CACHES,
    HERE,
    ON_LINUX,
    ROOT,
    UNDER_WINE,
    WINE,
    beside_linux,
    call,
    entries,
    files_in,
    in_windows,
    results_of,
)

needs_clang_cl = pytest.mark.skipif(
    not (UNDER_WINE or shutil.which("clang-cl")), reason="no clang-cl"
)
CLANG_CL = pytest.param("clang-cl /O2 /arch:AVX2", marks=needs_clang_cl)


def test_each_mishap_of_a_case_is_named_and_costs_only_that_case():
    found = entries(
        results_of("run", "--add", in_windows(HERE / "data/mishaps.c"), "--n", "999", status=1)
    )
    assert found["plain"]["status"] == found["same"]["status"] == "ok"
    assert found["plain"]["bytes"] == pytest.approx(999 * 4, abs=64)
    assert "access violation" in found["faults"]["reason"]
    assert re.search(r"\(abort\)|status 3", found["aborts"]["reason"])
    assert "past the end of a 3996-byte block" in found["overruns"]["reason"]
    assert "asleep" in found["sleeps"]["reason"]
    assert found["has_thread"]["status"] == "skipped"
    assert "starts threads of its own" in found["has_thread"]["reason"]
    assert not re.search(r"[A-Z]:[/\\]", Path("results.json").read_text(encoding="utf-8"))
    if UNDER_WINE:
        assert files_in(Path(os.environ["WINE_TEMPORARY_FOLDER"], "cacheduel")) == []


@pytest.mark.parametrize("toolchain", ["gcc", CLANG_CL])
def test_a_duel_is_traced_to_its_lines(toolchain):
    shutil.copy(ROOT / "tests/planted/own_duel.c", "my düel.c")
    question = ("--add", ".\\my düel.c", "--toolchain", toolchain, "--n", "20k", *CACHES)
    first = entries(results_of("analyze", *question, "--variant", "array"))["array"]["cache"]
    assert first["levels"][0]["misses_per_item"] == pytest.approx(8 / 64, rel=0.05)
    assert first["lines"][0]["file"] == "my düel.c"


def test_a_duel_in_cpp_has_its_containers_counted():
    call("new", "duel", "heal", "--cpp")
    found = entries(results_of("run", "--add", "heal.cpp", "--n", "1000"))
    assert found["structs"]["bytes"] == pytest.approx(128_000, abs=64)
    assert found["array"]["bytes"] == pytest.approx(4_000, abs=64)


@needs_clang_cl
def test_a_dll_of_another_compiler_is_raced():
    shutil.copy(ROOT / "tests/planted/own_duel.c", "duel.c")
    headers = Path(CACHEDUEL[-1]).parent / "include"
    headers = in_windows(headers if headers.exists() else headers.with_name("kit"))
    call("/O2", "/LD", "/MD", "-fuse-ld=lld", f"-I{headers}", "duel.c", program=(*WINE, "clang-cl"))
    assert "ok in" in call("check", "--add", "duel.dll", "--n", "99").stdout
    Path("other.dll").write_text("MZ, and no more")
    assert "nor a 64-bit DLL" in call("check", "--add", "other.dll", status=2).stderr
    refusal = call("check", "--add", "duel.c", "--toolchain", "cl /O2", status=2).stderr
    assert "Use clang-cl" in refusal


@pytest.mark.parametrize("toolchain", ["gcc", CLANG_CL])
def test_layout_reads_a_struct_and_writes_its_header(toolchain):
    shutil.copy(ROOT / "examples/layout_rare_fields.c", "folk.c")
    options = ("--toolchain", toolchain, "--n", "999", "--variant", "split,soa", "--emit", "folk.h")
    results = results_of("layout", "folk.c", *options)
    assert {it["status"] for it in entries(results).values()} == {"ok"}
    assert results["duels"][0]["about"]["struct"]["bytes"] == 272
    assert "Written by `cacheduel layout`" in Path("folk.h").read_text()


@beside_linux
def test_a_layout_that_was_asked_for_is_written_though_its_times_are_spoiled():
    shutil.copy(ROOT / "examples/layout_rare_fields.c", "folk.c")
    options = ("--n", "9999", "--variant", "soa", "--cpu", "0", "--emit", "folk.h")
    with subprocess.Popen(["taskset", "-c", "0", "sh", "-c", "while :; do :; done"]) as busy:
        try:
            results = results_of("layout", "folk.c", *options)
        finally:
            busy.kill()
    assert results["duels"][0]["spoiled"]
    assert Path("folk.h").exists()


def outline_of(profile):
    misses = [(it["name"], it["misses"][0]) for it in profile["types"] if it["name"]]
    return misses[:1], [it["cure"] for it in profile["findings"]]


@beside_linux
def test_the_example_has_the_misses_types_and_findings_of_linux():
    profiles = []
    for program in (CACHEDUEL, ON_LINUX):
        call("c++", "-O2", ROOT / "examples/profile/swarm.cpp", "-o", "swarm.exe", program=program)
        results = results_of("profile", *CACHES, "--frames", "4", "./swarm.exe", program=program)
        assert not results["warnings"]
        profiles.append(outline_of(results["profile"]))
    assert profiles[0] == profiles[1] == ([("Enemy", 200_000)], ["split"])


BUILDS = {
    "g++": (
        ("-O2", "-shared", "-DIN_DLL", "-o", "herd.dll"),
        ("-O2", "herd.dll", "-o", "game.exe"),
    ),
    "clang-cl": (("/O2", "/MD", "/LD", "/DIN_DLL"), ("/O2", "/MD", "herd.lib", "/Fegame.exe")),
}


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang-cl", marks=needs_clang_cl)])
def test_a_program_is_followed_into_its_dll_and_its_threads(compiler):
    shutil.copy(HERE / "data/herd.cpp", "herd.cpp")
    wrapper = (*WINE, CACHEDUEL[-1].replace(".exe", f"-{compiler}.exe"))
    for flags in BUILDS[compiler]:
        call("herd.cpp", *flags, program=wrapper)
    call(program=(*WINE, "./game.exe"))
    profile = results_of("profile", *CACHES, ".\\game.exe")["profile"]
    beast = next(it for it in profile["types"] if it["name"] == "Beast")
    assert beast["misses"][0] == pytest.approx(30_000, rel=0.01)
    assert any("herd.cpp" in it["name"] for it in profile["allocations"])
    tally = next(it for it in profile["types"] if it["name"] == "Tally")
    assert [it["writes"] for it in tally["fields"]] == [200_000, 200_000]
    assert profile["threads"] == 2
    by_function = results_of("profile", *CACHES, "--frame-function", "starve", ".\\game.exe")
    assert by_function["profile"]["frames"] == 4
    Path("herd.dll").unlink()
    said = call("profile", ".\\game.exe", status=2).stderr
    assert "failed before any traced code was loaded" in said
    assert "a DLL was not found" in said


def test_a_block_from_the_heap_of_windows_has_its_line():
    Path("game.c").write_text("""#include <windows.h>
        int main(void) {
            volatile char *bytes = HeapAlloc(GetProcessHeap(), 0, 1 << 20);
            for (int i = 0; i < 1 << 20; i += 64) bytes[i] = 1;
            return !HeapFree(GetProcessHeap(), 0, (void *)bytes);
        }""")
    call("cc", "-O2", "game.c", "-o", "game.exe")
    allocations = results_of("profile", *CACHES, ".\\game.exe")["profile"]["allocations"]
    assert "game.c:3" in allocations[0]["name"]
