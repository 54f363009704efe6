"""What leaves the user's machine with a results file, an export or a report."""

import html
import os
import shutil
from pathlib import Path

import pytest
from driver import DATA, ROOT, call, duel_file, entries, race, read, write
from markup import by_class, parse, text_of
from profiling import ANY_COMPILER, CACHES, compile_with, profile

SECRET = "hunter2"
GAME = f"""int cells[1 << 20];
const char *token = "{SECRET}";
int main(void) {{
    for (int i = 0; i < 1 << 20; i += 16) cells[i]++;
}}
"""
DUEL = f"""static void *create(struct cd_duel *duel) {{ return calloc(cd_size(duel), 64); }}
static void frame(void *state, struct cd_duel *duel) {{
    for (size_t i = 0; i < cd_size(duel); i++) ((int *)state)[16 * i]++; /* {SECRET} */
}}
CD_CASE(mine, walk, .create = create, .frame = frame, .destroy = free);
"""


def report(*arguments, **options):
    """The page, and what was said of it."""
    said = call("report", *arguments, "-o", Path("out").resolve(), **options).stderr
    page = Path("out/index.html").read_text()
    notes = [text_of(it) for it in by_class(parse(page), "source-note")]
    assert notes == said.replace("`", "").splitlines()
    return page, said


def exports(path, *formats):
    return "".join(call("export", path, "--format", it).stdout for it in formats)


def profile_game(change=lambda source: None):
    compile_with(ANY_COMPILER, "-O2", "src/game.c")
    change(Path("src/game.c"))
    profile("./a.out", output="r.json")


def analyze_duel():
    call("analyze", "--add", "src/game.c", "--n", "10k", *CACHES, "-o", "r.json")


@pytest.fixture(params=["profile", "analyze"])
def source(request):
    """A file with a secret, whose results are in r.json."""
    Path("src").mkdir()
    if request.param == "profile":
        Path("src/game.c").write_text(GAME)
        profile_game()
    else:
        duel_file(DUEL, "src/game.c")
        analyze_duel()
    return Path("src/game.c")


def test_only_the_report_holds_source_and_it_says_so(source):
    assert SECRET not in Path("r.json").read_text() + exports("r.json", "csv", "markdown")
    page, said = report("r.json")
    assert SECRET in page
    assert "This page holds source code from" in said
    assert source.name in said
    page, said = report("r.json", "--no-source")
    assert SECRET not in page
    assert not said


def test_only_the_text_that_was_built_is_shown_wherever_it_is_now(source):
    Path(".moved/deep").mkdir(parents=True)
    shutil.copy(source, ".moved/deep")
    source.write_text(source.read_text().replace(SECRET, "changed"))
    page, said = report("r.json")
    assert SECRET not in page
    assert "changed" not in text_of(parse(page).find(".//main"))
    assert "name that with `--source`" in said
    assert SECRET in report("r.json", "--source", ".moved")[0]
    assert (
        "takes a folder" in call("report", "r.json", "-o", "x", "--source", "no", status=2).stderr
    )


def test_a_file_that_was_replaced_between_the_build_and_the_profile_is_not_shown():
    Path("src").mkdir()
    Path("older.c").write_text("\n" + GAME)
    Path("src/game.c").write_text(GAME)

    def replace(source):
        os.utime("a.out", (0, Path("a.out").stat().st_mtime - 0.02))  # past the clock's tick
        Path("older.c").replace(source)

    profile_game(replace)
    assert SECRET not in report("r.json")[0]


def test_a_files_digest_stays_what_results_files_hold():
    Path("src").mkdir()
    Path("src/game.c").write_text(GAME)
    profile_game()
    assert {it["source_digest"] for it in read("r.json")["profile"]["lines"]} == {
        "668ad1e13fb0455f"
    }


def test_a_results_file_cannot_name_a_file_into_the_report():
    Path("src").mkdir()
    Path("src/game.c").write_text(GAME)
    Path("passwords").write_text("swordfish\n" * 9)
    profile_game()
    results = read("r.json")
    for line in results["profile"]["lines"]:
        line["file"] = "passwords"
    assert "swordfish" not in report(write(results))[0]


def test_the_source_in_an_older_file_is_shown_and_can_be_left_out():
    sample = DATA / "v1" / "profile.json"
    excerpt = read(sample)["profile"]["sources"][0]
    line = " ".join(max(excerpt["lines"], key=len).split())
    page, said = report(sample)
    assert line in text_of(parse(page))
    assert excerpt["file"] in said
    assert line not in text_of(parse(report(sample, "--no-source")[0]))


def test_the_lines_of_built_in_variants_need_no_note():
    selectors = ("hotcold", "--variant", "fat", "--n", "10k", *CACHES)
    call("analyze", *selectors, "-o", "r.json")
    page, said = report("r.json")
    line = entries(read("r.json")["duels"][0])["fat"]["cache"]["lines"][0]
    source = (ROOT / "variants/hotcold" / line["file"]).read_text().splitlines()
    assert source[line["line"] - 1].strip() in html.unescape(page)
    assert not said


def test_folders_in_a_message_reach_only_the_terminal():
    path = "/home/alice smith/secret game/map.dat"
    cases = f"""#include <filesystem>
        struct Fine {{ int turns = 0; explicit Fine(cd_duel *) {{}} void frame() {{ turns++; }} }};
        struct Throws : Fine {{
            using Fine::Fine;
            void frame() {{ turns += (int)std::filesystem::file_size("{path}"); }}
        }};
        struct Skips : Fine {{
            using Fine::Fine;
            void frame(cd_duel *duel) {{ cd_skip(duel, "no map in {path}"); }}
        }};
        CD_CLASS(mine, throws, Throws);
        CD_CLASS(mine, skips, Skips);"""
    done, results = race("--add", duel_file(cases, "mine.cpp"), "--n", "9", status=1)
    assert path in done.stdout
    assert "No such file or directory [map.dat]" in entries(results["duels"][0])["throws"]["reason"]
    shared = Path("results.json").read_text() + exports("results.json", "csv", "markdown")
    shared += report("results.json")[0]
    results["duels"][0]["entries"][0]["reason"] = path  # as an older file has it
    shared += exports(write(results), "csv", "markdown") + report("edited.json")[0]
    assert not any(part in shared for part in ("alice", "smith", "secret game"))


def test_a_profile_made_from_above_the_home_folder_does_not_name_it(monkeypatch):
    Path("alice/game").mkdir(parents=True)
    Path("alice/game/game.c").write_text(GAME)
    compile_with(ANY_COMPILER, "-O2", "alice/game/game.c")
    assert profile("./a.out")[0]["lines"][0]["file"] == "alice/game/game.c"
    monkeypatch.setenv("HOME", str(Path("alice").resolve()))
    assert profile("./a.out")[0]["lines"][0]["file"] == "game.c"
