"""The manual's links lead somewhere, and its list of options is that of the program.

To write that list again: python3 test_docs.py
"""

import re
from collections import defaultdict

import pytest
from driver import ROOT, call

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("variants/*/README.md")]
PAGES += [ROOT / "results/README.md", *ROOT.glob("results/*/README.md")]
COMMAND_LINE = ROOT / "docs/command-line.md"


def prose_of(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}


def helps():
    commands = re.findall(r"(?m)^  ([a-z+]+) ", call("--help").stdout)
    return {command: call(command, "--help").stdout for command in commands}


def option_table():
    commands = defaultdict(list)
    for command, text in helps().items():
        for option in re.findall(r"(?m)^  (--(?!help).*)\n +(.*)", text):
            commands[option].append(command)
    rows = ["| Option | Meaning | Commands |", "|---|---|---|"]
    for (option, meaning), names in sorted(commands.items()):
        with_code = re.sub(r"(?<![\w`])--?[a-z][a-z-]*", r"`\g<0>`", meaning)
        cells = (f"`{option}`".replace("|", "\\|"), with_code, ", ".join(names))
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows) + "\n"


def command_line_page():
    parts = {"commands": f"```text\n{call('--help').stdout}```\n", "options": option_table()}
    generated = re.compile(r"(?s)(<!-- (commands|options) -->\n).*?(?=<!-- end -->)")
    page, count = generated.subn(lambda it: it[1] + parts[it[2]], COMMAND_LINE.read_text())
    assert count == len(parts)
    return page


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


def test_the_page_on_the_command_line_is_up_to_date():
    assert COMMAND_LINE.read_text() == command_line_page()


if __name__ == "__main__":
    COMMAND_LINE.write_text(command_line_page())
