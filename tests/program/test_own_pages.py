"""The pages of the user's own duels, structs and races, and the commands that pages offer."""

import shlex
import shutil
from pathlib import Path

import invented
import pytest
from browsing import find, find_all, is_in_view, is_shown, point_at, tip
from driver import DATA, call, edited_starter, race, read, write
from markup import by_class, report, text_of

pytest_plugins = ["browsing"]

# The files compile only with these flags, which no page may hold.
FLAGS = ("--cflags", "-DHUNTER2=1")
NEEDS_FLAGS = ("#include <cacheduel/", '_Static_assert(HUNTER2, "");\n#include <cacheduel/')
LINES_OF = """
const range = document.createRange();
range.selectNodeContents(arguments[0]);
return new Set([...range.getClientRects()].map((it) => Math.round(it.bottom))).size;
"""


def cases(*sizes):
    """A duel of the user's, from each size's times."""
    duels = [invented.duel(times, n=n) for n, times in sizes]
    for duel in duels:
        duel.update(pattern="heal", about={**duel["about"], "file": "heal.c", "question": None})
        for entry in duel["entries"]:
            entry.update(kind="user", phrase=None, summary=f"the {entry['label']} way")
    return invented.results(*duels)


def make_noisy(duel):
    wide = {"estimate": 1.2, "low": 0.812, "high": 1.77}
    duel.update(winner=None, contenders=["old", "new"])
    duel["entries"][0].update(behind_best=wide, contender=True)
    duel["entries"][1].update(speedup=wide)
    for sample in duel["entries"][1]["samples"][::2]:
        sample["cpu_ns"][0] *= 1.3


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("own")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(made)
        path = edited_starter("layout", "units", NEEDS_FLAGS, path="secret game/units.c")
        layouts = ("--variant", "declared,soa", "--n", "20k")
        Path("printed").write_text(call("layout", path, *FLAGS, *layouts, "-o", "layout").stdout)
        noisy = cases((900, {"old": 1200, "new": 1000}))
        make_noisy(noisy["duels"][0])
        for results in "layout", write(noisy, "noisy"):
            call("report", results, "-o", f"{results}-report")
            shutil.copy(f"{results}-report/index.html", f"{results}.html")
    return made


def paste(command, **options):
    program, *arguments = shlex.split(command)
    assert program == "cacheduel"
    return call(*arguments, **options)


def commands_on(page):
    assert not any(secret in text_of(page) for secret in ("secret game", "HUNTER2"))
    return [text_of(it) for it in by_class(page, "command")]


def test_a_duel_opens_with_its_question_and_its_answer_in_the_users_words():
    page = report(write(cases((10, {"old": 1, "new": 2}), (900, {"old": 600, "new": 200}))))
    assert text_of(page.find(".//h1")) == "Which is faster: old or new?"
    assert [text_of(it) for it in by_class(page, "headline")[0]] == [
        "With 900 units, new (the new way) wins. It is 3.0× faster than old (the old way).",
        "old wins at n=10.",
        "new wins at n=900.",
        "The lead passes from old to new between n=10 and 900.",
    ]
    assert "plain way" not in text_of(by_class(page, "lede")[0])


def test_a_size_that_is_too_noisy_is_not_the_headline():
    results = cases((10, {"old": 30, "new": 10}), (900, {"old": 1200, "new": 1000}))
    make_noisy(results["duels"][1])
    headline = text_of(by_class(report(write(results)), "headline")[0])
    assert headline.startswith("With 10 units, new (the new way) wins.")
    assert "Too noisy to call between" in headline


def test_a_race_opens_with_its_verdict():
    call(
        "race",
        "--name=slow",
        "--name=fast",
        "--figure={ms} ms",
        "echo 300 ms",
        "echo 100 ms",
        "-o",
        "r",
    )
    page = report("r")
    assert text_of(page.find(".//h1")).startswith("Which is faster: slow")
    assert " wins, 3.00× " in text_of(by_class(page, "headline")[0])


def test_a_layout_leads_with_the_recommendation_its_arrays_and_its_cause(visit, folder):
    page = visit(page="layout.html")
    assert find(page, "h1").text == "How should struct unit be laid out?"
    headline = find(page, ".headline p")
    assert is_in_view(headline)
    assert headline.text.startswith("Recommendation: soa")
    arrays = [it.text.split() for it in find_all(find(page, ".arrays"), ".array")]
    assert ["health", "4", "B"] in arrays
    cause = find_all(page, ".answer .reason")[1].text
    assert cause
    assert cause in (folder / "printed").read_text()
    assert find(page, ".cause p").text.startswith("soa is ")


def test_every_field_can_be_read_at_any_width(visit, folder, width):
    page = visit(page="layout.html")
    shown = [it for it in find_all(page, "figure.struct .line span") if it.text and is_shown(it)]
    legible = [it for it in shown if it.value_of_css_property("font-size") != "0px"]
    assert all(it.get_property("scrollWidth") <= it.get_property("offsetWidth") for it in legible)
    fields = read(folder / "layout")["duels"][0]["about"]["struct"]["fields"]
    assert {it["name"] for it in fields} <= {it.text.split()[0] for it in legible}
    assert page.execute_script("return document.documentElement.scrollWidth") <= width


def test_a_rival_stays_one_word_beside_a_long_verdict_and_is_explained(visit):
    page = visit(page="noisy.html")
    assert "too noisy to call" in find(page, ".answer").text
    rival = find_all(page, ".answer .role a")[1]
    assert (rival.text, page.execute_script(LINES_OF, rival)) == ("Rival", 1)
    point_at(rival)
    assert tip(page).startswith("rival: ")


def test_the_command_for_the_header_works_when_pasted(folder, monkeypatch):
    monkeypatch.chdir(folder)
    emit, repeat = commands_on(report("layout"))
    assert "Wrote the layout soa to units_arrays.h" in paste(emit).stderr
    assert "soa wins" in paste(repeat).stdout


def test_the_commands_to_finish_explain_and_repeat_a_duel_work_when_pasted(tmp_path_factory):
    path = edited_starter("duel", "heal", NEEDS_FLAGS, path="secret game/heal.c")
    _, whole = race("--add", path, *FLAGS, "--n", "100", "--n", "200", "--n", "300")
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "cut.json"
    page = report(write({**whole, "complete": False, "duels": whole["duels"][:1]}, elsewhere))
    assert "it lacks 2 of its 3 duels" in text_of(by_class(page, "unfinished")[0])
    assert "elsewhere" not in text_of(page)
    resume, explain, repeat = commands_on(page)
    for command in resume, explain, repeat:
        paste(command)
    assert [bool(it["cache_model"]) for it in read(elsewhere)["duels"]] == [True] * 3

    another_machine = {"XDG_CACHE_HOME": str(Path("other cache").resolve())}
    assert "type that value in its place" in paste(repeat, env=another_machine, status=2).stderr


def test_no_command_is_offered_that_only_another_build_could_run():
    results = {**read(DATA / "v1" / "plain.json"), "complete": False}
    page = report(write(results))
    assert not any("--resume" in it or "--into" in it for it in commands_on(page))


def test_a_command_in_a_sentence_is_set_as_code(folder):
    results = read(folder / "layout")
    results["duels"][0]["about"]["struct"]["is_model"] = True
    headline = by_class(report(write(results)), "headline")[0]
    assert [text_of(it) for it in headline.iter("code")] == ["cacheduel race"]


@pytest.mark.parametrize(("one", "many"), [("box", "boxes"), ("body", "bodies"), ("ray", "rays")])
def test_items_have_their_usual_plural(one, many):
    path = edited_starter("duel", "heal", ('.item = "unit"', f'.item = "{one}"'))
    assert race("--add", path, "--n", "50")[1]["duels"][0]["about"]["items"] == many
