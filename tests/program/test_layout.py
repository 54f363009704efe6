"""The rules of the source tree that include paths cannot enforce."""

import re
import shutil
import subprocess

import pytest
from driver import BUILD, ROOT, patterns


def test_core_and_what_it_stands_on_name_no_pattern():
    names = "|".join(patterns())
    mention = re.compile(rf'"({names})[/"]|\b(cd|workload)_({names})')
    for layer in ("cachesim", "cli", "common", "core", "input", "platform", "shim"):
        for path in (ROOT / "harness" / layer).iterdir():
            assert not mention.search(path.read_text()), path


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
