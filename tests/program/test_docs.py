"""The manual's links lead somewhere, and its generated parts are up to date.

To write those parts again: python3 test_docs.py
"""

import re
import runpy
from collections import defaultdict
from itertools import groupby

import pytest
from driver import ROOT, SCHEMA, call

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("variants/*/README.md")]
PAGES += [*ROOT.glob("results/*.md"), *ROOT.glob("results/*/README.md")]


def prose_of(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}


def helps():
    commands = re.findall(r"(?m)^  ([a-z+]+) ", call("--help").stdout)
    return {command: call(command, "--help").stdout for command in commands}


def list_of_commands():
    yield f"```text\n{call('--help').stdout}```\n\n## Options\n"
    commands = defaultdict(list)
    for command, text in helps().items():
        for option in re.findall(r"(?m)^  (--(?!help).*)\n +(.*)", text):
            commands[option].append(command)
    for (option, meaning), names in sorted(commands.items()):
        with_code = re.sub(r"(?<![\w`])--?[a-z][a-z-]*", r"`\g<0>`", meaning)
        yield f"- `{option}`: {with_code} *({', '.join(names)})*"


def fields_of_results():
    """A part of the schema without a title goes on with the list before it."""
    for part in SCHEMA, *SCHEMA["properties"].values(), *SCHEMA["$defs"].values():
        if "title" in part:
            yield f"\n### {part['title']}\n"
            yield from (
                [part["description"] + "\n"] if part.get("description", "").endswith(".") else []
            )
        fields = [it for it in part.get("properties", {}).items() if "description" in it[1]]
        for meaning, alike in groupby(fields, lambda it: it[1]["description"]):
            yield f"- {', '.join(f'**{name}**' for name, _ in alike)}: {meaning}"


def terms():
    chapters = runpy.run_path(ROOT / "scripts/cacheduel_report/terms.py")["CHAPTERS"]
    for title, chapter in chapters.items():
        yield f"\n## {title}\n"
        yield from (f"- **{it.name[0].upper()}{it.name[1:]}:** {it.meaning}" for it in chapter)


GENERATED = {
    "command-line.md": list_of_commands,
    "results.md": fields_of_results,
    "glossary.md": terms,
}


def fresh_text_of(name):
    written, _ = (ROOT / "docs" / name).read_text().split("<!-- generated -->")
    return "\n".join([f"{written}<!-- generated -->", *GENERATED[name](), ""])


@pytest.mark.parametrize("page", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_and_the_help_lead_to_the_pages():
    for page in ROOT.glob("docs/*.md"):
        assert f"(docs/{page.name})" in prose_of(ROOT / "README.md")
    for command, text in helps().items():
        page = ROOT / re.search(r"(?m)^Manual: (.*)", text)[1]
        assert f"cacheduel {command}" in page.read_text()


@pytest.mark.parametrize("name", GENERATED)
def test_a_generated_page_is_up_to_date(name):
    assert (ROOT / "docs" / name).read_text() == fresh_text_of(name)


if __name__ == "__main__":
    for name in GENERATED:
        (ROOT / "docs" / name).write_text(fresh_text_of(name))
