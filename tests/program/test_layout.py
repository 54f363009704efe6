"""The rules of the source tree that include paths cannot enforce."""

import re
import shutil
import subprocess
from ast import literal_eval
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest
from driver import BUILD, ROOT, patterns

HARNESS = ROOT / "harness"
FOLDERS = literal_eval(re.search(r"folders = (.*)", (HARNESS / "meson.build").read_text())[1])
SOURCES = {
    str(path.relative_to(HARNESS)): path.read_text()
    for path in HARNESS.rglob("*")
    if path.suffix in (".c", ".h", ".cpp")
}
ISO_C = (
    "assert ctype errno float inttypes limits math signal stdarg stdatomic stdbool stddef stdint"
)
ISO_C += " stdio stdlib string time"


def folder_of(name):
    return name.split("/")[0]


def includes_of(name):
    """Apart from the contracts under variants/."""
    included = re.findall(r'#include "(.*)"', SOURCES[name])
    return [it for it in included if not (ROOT / "variants" / it).exists()]


def test_a_folder_includes_only_itself_and_those_before_it():
    assert sorted(FOLDERS) == sorted({folder_of(name) for name in SOURCES})
    for name in SOURCES:
        allowed = FOLDERS[: FOLDERS.index(folder_of(name)) + 1]
        assert [it for it in includes_of(name) if folder_of(it) not in allowed] == [], name


def test_the_architecture_page_lists_the_folders_in_that_order():
    page = (ROOT / "docs" / "architecture.md").read_text()
    assert re.findall(r"^\| `(\w+)/` \|", page, re.MULTILINE) == FOLDERS[::-1]


def test_no_modules_include_each_other_in_a_cycle():
    uses = defaultdict(set)
    for name in SOURCES:
        module = name.rsplit(".", 1)[0]
        uses[module] |= {it.rsplit(".", 1)[0] for it in includes_of(name)} - {module}
    assert len(list(TopologicalSorter(uses).static_order())) > 100


@pytest.mark.parametrize(
    ("folder", "strangers"),
    [("profile", {"race", "layout", "patterns"}), ("cache", {"present"}), ("patterns", {"cache"})],
)
def test_a_folder_does_without_those_that_it_has_no_business_with(folder, strangers):
    for name in (it for it in SOURCES if folder_of(it) == folder):
        assert not {folder_of(it) for it in includes_of(name)} & strangers, name


def test_only_base_includes_headers_of_the_system():
    allowed = {f"{name}.h" for name in ISO_C.split()} | {"jansson.h", "lzma.h", "omp.h"}
    allowed.add("sanitizer/asan_interface.h")  # the compiler's
    for name, text in SOURCES.items():
        if not name.startswith(("base/os/", "base/debug/", "race/machine/stopwatch.cpp")):
            assert set(re.findall(r"(?m)^#include <(.*)>", text)) <= allowed, name


def test_only_the_catalog_tells_a_built_in_variant_from_a_loaded_one():
    askers = {name for name, text in SOURCES.items() if re.search(r"plugin(_of\(|\(| \*)", text)}
    assert {name.rsplit("/", 1)[0] for name in askers} == {"race/catalog"}


def test_no_logic_works_on_json():
    users = {name.rsplit(".", 1)[0] for name, text in SOURCES.items() if "json_t" in text}
    writers = ("results/", "present/", "race/words/", "profile/page", "cli/report")
    assert {it for it in users if not it.startswith(writers)} == {"race/machine/diagnostics"}


def test_what_a_child_is_asked_and_replies_holds_no_pointer():
    code = re.sub(r"/\*.*?\*/", "", "".join(SOURCES.values()), flags=re.DOTALL)
    structs = defaultdict(str)
    for name, body in re.findall(r"^struct (\w+) \{(.*?)^\};", code, re.DOTALL | re.MULTILINE):
        structs[name] += body
    pending = [name for name in structs if name.endswith(("_request", "_reply"))]
    assert len(pending) > 10
    while pending:
        body = structs[pending.pop()]
        assert body
        assert not re.search(r"\*|LIST_OF|_list\b", re.sub(r"\[.*?\]", "", body)), body
        pending += re.findall(r"struct (\w+) ", body)


def test_nothing_forks_but_a_worker_that_starts_a_command():
    forks = [name for name, text in SOURCES.items() for _ in re.findall(r"\bv?fork\(", text)]
    assert sorted(forks) == ["base/os/linux/shell_command.c"]


def test_every_header_opens_with_its_purpose():
    for name, text in SOURCES.items():
        assert text.startswith("/* ") or not name.endswith(".h"), name


def test_only_patterns_name_a_pattern():
    names = "|".join(patterns())
    mention = re.compile(rf'"({names})[/"]|\b(cd|workload)_({names})')
    for name, text in SOURCES.items():
        assert folder_of(name) == "patterns" or not mention.search(text), name


def test_variants_include_nothing_from_outside_their_folder():
    for path in (ROOT / "variants").glob("*/**/*.[ch]*"):
        for name in re.findall(r'#include "(.*)"', path.read_text()):
            assert any((folder / name).exists() for folder in (path.parent, ROOT / "variants")), (
                path
            )
            assert ".." not in name, path


@pytest.mark.skipif(not shutil.which("nm"), reason="no nm")
def test_variants_neither_allocate_print_nor_tell_the_time_by_themselves():
    libraries = list((BUILD / "variants").glob("libvariants_*.a"))
    assert libraries
    used = set(subprocess.check_output(["nm", "-u", *libraries], text=True).split())
    assert not used & {"malloc", "calloc", "realloc", "free", "printf", "puts", "clock_gettime"}


def test_each_pattern_has_a_readme_that_names_all_it_has():
    for name, pattern in patterns().items():
        readme = (ROOT / "variants" / name / "README.md").read_text()
        for section in ("variants", "scenarios", "parameters"):
            for item in pattern[section]:
                assert item["name"] in ("heap", "cache") or f"`{item['name']}`" in readme
