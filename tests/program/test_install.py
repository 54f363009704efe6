"""An installed copy, the walk-through against it, and the bundle."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from driver import BUILD, ROOT, TINY, call, checked, entries, is_sanitized, read

BASH = shutil.which("bash")
VERDICTS = ("win", "tie", "too_noisy")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place and moved to another."""
    staged = tmp_path_factory.mktemp("staged")
    command = ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", staged]
    subprocess.run(command, check=True)
    installed = next(staged.glob("**/bin/cacheduel")).parents[1]
    return installed.rename(tmp_path_factory.mktemp("moved") / "a user's prefix")


def shell(prefix, script, under=()):
    path = {"PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}
    return call("-euo", "pipefail", "-c", script, program=BASH, under=under, env=path)


def follow(prefix, page, sections=slice(1)):
    """Runs the commands in some sections of a page, with the installed examples."""
    if not Path("examples").exists():
        shutil.copytree(prefix / "share/cacheduel/examples", "examples")
    text = "\n".join((ROOT / "docs" / page).read_text().split("\n## ")[sections])
    script = "\n".join(re.findall(r"```sh\n(.*?)```", text, re.S))
    return shell(prefix, script.replace("--n 30k", "--n 3k"))


def test_the_first_steps_with_a_variant_work_as_written(prefix):
    assert "How does my_index compare?" in follow(prefix, "your-variant.md").stdout
    assert entries(read("my_index.json")["duels"][0])["my_index"]["ns_per_frame"] > 0


def test_the_first_steps_with_a_trace_work_as_written(prefix):
    done = follow(prefix, "your-trace.md", slice(2))
    assert read("skirmish.json")["duels"][0]["outcome"] in VERDICTS
    assert "frame,a,b\n0," in done.stdout
    assert entries(read("skirmish.json")["duels"][0])["naive"]["cache"]["accesses_per_frame"] > 0
    assert "skirmish.csv" in Path("skirmish-report/index.html").read_text()


@pytest.mark.parametrize("example", ["flow_field.c", "open_list.cpp"])
def test_an_example_duel_gives_a_verdict_and_its_cause(prefix, example):
    Path("examples").symlink_to(prefix / "share/cacheduel/examples")
    script = f"cacheduel run --add examples/{example} --n 4k -o a.json\n"
    shell(prefix, script + f"cacheduel analyze --into a.json --add examples/{example}")
    duel = read("a.json")["duels"][0]
    assert duel["outcome"] in VERDICTS
    for entry in duel["entries"]:
        assert (entry["status"], entry["unverified"]) == ("ok", False)
        assert len(entry["phase_ns"]) >= 2
        assert entry["cache"]["accesses_per_frame"] > 4000


def test_the_first_steps_with_a_struct_work_as_written(prefix):
    assert "Recommendation: " in follow(prefix, "your-struct.md").stdout
    assert "unit_layout_store" in Path("unit_layout.h").read_text()


@pytest.mark.parametrize("name", ["streaming", "rare_fields", "random_access"])
def test_the_layouts_by_hand_agree_with_their_example(prefix, name):
    files = (prefix / f"share/cacheduel/examples/layout_{name}.c", ROOT / f"tests/by_hand/{name}.c")
    rivals = ",".join(f"{it}_by_hand" for it in ("reordered", "hot_cold", "soa", "aosoa"))
    options = ("--add", files[0], "--add", files[1], "--n", "800", "--variant", f"soa,{rivals}")
    said = checked(*options, program=prefix / "bin/cacheduel")
    assert list(said.values()) == ["ok in 1 trial"] * 5


@pytest.mark.skipif(not shutil.which("strace") or is_sanitized(), reason="it takes strace")
def test_an_installed_copy_opens_nothing_in_the_checkout(prefix):
    script = (
        "cacheduel new pool mine; cacheduel analyze --add mine.c --n 9 --variant mine -o a.json"
    )
    watching = ("strace", "-f", "-o", "calls.log", "-e", "trace=%file")
    shell(prefix, script + "; cacheduel report a.json -o out", under=watching)
    calls = Path("calls.log").read_text()
    assert "cacheduel_report" in calls
    assert not any(f'"{folder}/' in calls for folder in (ROOT, BUILD))


def test_pkg_config_builds_a_variant(prefix):
    found = next(prefix.glob("**/cacheduel.pc"))
    Path("prefix").symlink_to(prefix)
    flags = "$(pkg-config --define-variable=prefix=prefix --cflags cacheduel)"
    script = f"export PKG_CONFIG_PATH=prefix/{found.parent.relative_to(prefix)}\n"
    script += f"cacheduel new pool mine; ${{CC:-cc}} -shared -fPIC {flags} mine.c -o mine.so\n"
    assert " ok in " in shell(prefix, script + "cacheduel check --add mine.so --n 9").stdout


def test_the_manual_page_and_completion_know_the_commands(prefix):
    manual = (prefix / "share/man/man1/cacheduel.1").read_text()
    assert all(text in manual for text in (".SS cacheduel compare", r".B \-\-crossover KEY"))
    shutil.copy(prefix / "share/bash-completion/completions/cacheduel", "completion")
    for line, expected in {
        "co": "compare",
        "run --cr": "--crossover",
        "run par": "particles",
    }.items():
        words = ["cacheduel", *line.split()]
        script = (
            f"source ./completion; COMP_WORDS=({' '.join(words)}); COMP_CWORD={len(words) - 1}\n"
        )
        script += f'_cacheduel cacheduel {words[-1]} {words[-2]}; echo "${{COMPREPLY[@]}}"'
        assert shell(prefix, script).stdout.split() == [expected]


@pytest.mark.skipif(is_sanitized(), reason="a sanitizer's runtime has to be loaded first")
def test_the_bundle_runs_on_its_own_libraries():
    Path("stubs").mkdir()
    Path("stubs/ninja").symlink_to(shutil.which("true"))  # other tests are running this build
    stubbed = {
        "PATH": f"{Path('stubs').resolve()}:{os.environ['PATH']}",
        "CACHEDUEL_BUILD": str(BUILD),
    }
    call("my bundle.tar.gz", program=ROOT / "scripts/bundle", env=stubbed)
    Path("far away").mkdir()
    subprocess.run(["tar", "-C", "far away", "-xf", "my bundle.tar.gz"], check=True)
    bundled = Path("far away/cacheduel-bundle/cacheduel").resolve()

    call("run", *TINY, "-o", "there.json", program=bundled)
    call("analyze", "--into", "there.json", program=bundled)
    assert read("there.json")["duels"][0]["entries"][0]["cache"]["accesses_per_frame"] > 0

    call("cc", "-O2", ROOT / "tests/data/profile/walks.c", "-o", "walks", program=bundled)
    call("profile", "-o", "walks.json", "./walks", "zones", 2, program=bundled)
    assert read("walks.json")["profile"]["accesses"] > 0

    Path("moves.txt").write_bytes("0,1,0,0\n0,2,0,0\n".encode("utf-16"))
    replay = ("replay", "collision", "--trace", "moves.txt")
    done = call(*replay, program=bundled, env={"LD_DEBUG": "files"})
    assert done.stdout == "frame,a,b\n0,1,2\n"
    after_the_script = done.stderr[done.stderr.index("file=libhwloc.so") :]
    loaded = re.findall(r"calling init: (.+)", after_the_script)
    assert len(loaded) > 5
    assert all(path.startswith(str(bundled.parent)) for path in loaded)


def test_the_way_from_a_profile_to_a_header_works_as_written(prefix):
    done = follow(prefix, "your-program.md", slice(2, None))  # Box2D needs a source package
    assert "Split the struct" in done.stderr
    assert "Recommendation: soa" in done.stdout
    assert "2 commands agree on exit status 0 and on 1 line" in done.stdout
    assert "arrays wins" in done.stdout
