"""What a worker loads, and from where."""

import os
import shutil
import subprocess
from pathlib import Path

from driver import BUILD, CACHEDUEL, call, checked, edited_starter, read

SIZES = ("--n", "10,20,30")
FIND = "    const struct index *index = state;\n"
CC = (os.environ.get("CC", "cc"), "-shared", "-fPIC", "-I", BUILD / "kit")


def starter(name, before="", in_a_frame=""):
    headers = "#include <stdio.h>\n#include <stdlib.h>\n"
    edits = ("/* Your spatial", f"{headers}{before}\n/* Your spatial"), (FIND, FIND + in_a_frame)
    return edited_starter("collision", name, *edits)


def test_a_worker_has_no_library_but_the_one_that_it_plays():
    looking = 'if (dlopen("./other.so", RTLD_NOW | RTLD_NOLOAD)) { abort(); }\n'
    for source in (starter("mine", "#include <dlfcn.h>", looking), starter("other")):
        subprocess.run([*CC, source, "-ldl", "-o", Path(source).with_suffix(".so")], check=True)
    said = checked(*SIZES, "--add", "other.so", "--add", "mine.so")
    assert said["mine"].startswith("ok")
    assert said["other"].startswith("ok")


def test_a_run_goes_on_when_the_program_and_a_library_are_replaced():
    program = shutil.copy(CACHEDUEL, Path.cwd())
    replacing = 'rename("new_program", "cacheduel"); rename("new_library", "mine.so");\n'
    subprocess.run([*CC, starter("mine", in_a_frame=replacing), "-o", "mine.so"], check=True)
    for name in ("new_program", "new_library"):
        Path(name).write_text("something else")
    assert checked(*SIZES, "--add", "mine.so", program=program)["mine"].startswith("ok")
    assert Path(program).read_text() == Path("mine.so").read_text() == "something else"


def test_a_built_library_finds_another_beside_itself():
    Path("engine").mkdir()
    Path("helper.c").write_text("void help(void) {}")
    subprocess.run([*CC, "helper.c", "-o", "engine/libhelper.so"], check=True)
    source = starter("mine", "void help(void);", "help();\n")
    linking = ("-Lengine", "-lhelper", "-Wl,-rpath,$ORIGIN")
    subprocess.run([*CC, source, *linking, "-o", "engine/mine.so"], check=True)
    assert checked(*SIZES, "--add", "engine/mine.so")["mine"].startswith("ok")


def test_a_trace_that_can_be_read_only_once_reaches_every_worker():
    rows = "".join(f"{frame},u{i},{i},{frame}\n" for frame in range(3) for i in range(20))
    selectors = ("collision", "--trace", "-", "--variant", "naive", "--caches", "L1=32K,L2=256K")
    call("analyze", *selectors, "-o", "r.json", input="frame,id,x,y\n" + rows)
    assert read("r.json")["duels"][0]["entries"][0]["cache"]["instructions_per_frame"] > 190
