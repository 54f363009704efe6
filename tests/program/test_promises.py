"""What worked with a release keeps working: its names, its headers and its results files.

At a release, add its new names with: python3 test_promises.py >../data/public-names.json
"""

import csv
import io
import json
import re
from pathlib import Path

import pytest
from driver import BUILD, DATA, ROOT, call, patterns, race, read
from profiling import built, profile

SAMPLES = sorted(DATA.glob("v*/*.json"))
PROFILES = [it for it in SAMPLES if it.stem.startswith("profile")]
RACES = [it for it in SAMPLES if it.stem.startswith("commands")]
RUNS = [it for it in SAMPLES if it not in PROFILES + RACES]
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
PRIVATE_PART = re.compile(r"/\*[^/]*may change in any release")
# A source file may fill in a table by position.
KEEPS_ITS_ORDER = ("struct ", "enum ")
# What these hold depends on the machine, the duel and the compiler.
VARYING_FIELDS = (
    "unmeasured",
    "params",
    "inlined_at",
    "causes",
    "choices",
    "parameters",
    "phase_ns",
    "fixed",
)


def selectable_names():
    for name, pattern in patterns().items():
        for section in ("variants", "scenarios", "checks", "parameters"):
            yield f"{name} {section}", [item["name"] for item in pattern[section]]
        yield f"{name} reference", [pattern["variants"][0]["name"]]
        yield f"{name} default scenario", [pattern["scenarios"][0]["name"]]
        for parameter in pattern["parameters"]:
            if parameter["type"] == "choice":
                yield f"{name} {parameter['name']}", parameter["choices"]


def flags():
    for command in re.findall(r"^  ([a-z+]+) ", call("--help").stdout, re.MULTILINE):
        usage = call(command, "--help").stdout
        yield f"cacheduel {command}", re.findall(r"^  (--[a-z-]+)", usage, re.MULTILINE)


def header_names():
    for header in sorted((BUILD / "kit" / "cacheduel").glob("*.h*")):
        code = COMMENT.sub("", PRIVATE_PART.split(header.read_text())[0])
        yield header.name, sorted(set(re.findall(r"\b(?:cd|CD)_\w+", code)))
        for kind, name, body in re.findall(r"(struct|enum) (cd_\w+) \{(.*?)\};", code, re.DOTALL):
            members = body.split(";" if kind == "struct" else ",")
            yield f"{kind} {name}", [" ".join(it.split()) for it in members if it.strip()]


def public_names():
    return dict((*selectable_names(), *flags(), *header_names()))


def field_paths(value, path=""):
    if isinstance(value, list):
        return {path}.union(*(field_paths(item, path) for item in value))
    if isinstance(value, dict) and not path.endswith(VARYING_FIELDS):
        return {path}.union(*(field_paths(item, f"{path}/{key}") for key, item in value.items()))
    return {path}


def test_public_names_stay():
    today = public_names()
    for group, names in json.loads((DATA / "public-names.json").read_text()).items():
        if group.startswith(KEEPS_ITS_ORDER):
            assert today[group][: len(names)] == names, group
        else:
            assert set(today[group]) >= set(names), group


@pytest.mark.parametrize("sample", RUNS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_file_opens_whole(sample):
    duels = read(sample)["duels"]
    entries = [entry for duel in duels for entry in duel["entries"]]
    timed = [entry for entry in entries if entry["status"] == "ok"]

    rows = list(csv.DictReader(io.StringIO(call("export", sample, "--format", "csv").stdout)))
    assert len(rows) == len(entries)
    times = [float(row["ns_per_frame"]) for row in rows if row["ns_per_frame"]]
    assert times == pytest.approx([entry["ns_per_frame"] for entry in timed])

    call("report", sample, "-o", "out")
    page = Path("out/index.html").read_text()
    assert page.count('<details class="duel"') == len(duels)
    charts = " ".join(path.name for path in Path("out/charts").iterdir())
    assert ("ladder" in charts) == bool(read(sample).get("probe"))
    assert ("memory" in charts) == any(entry.get("cache") for entry in entries)

    assert call("export", sample, "--format", "markdown").stdout.count("\n## ") >= len(duels)
    assert json.loads(call("export", sample, "--format", "gbench").stdout)["benchmarks"]
    call("compare", sample, sample, "--fail-on-regression", "0")


@pytest.mark.parametrize("sample", PROFILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_profile_opens_whole(sample):
    found = read(sample)["profile"]
    rows = list(csv.DictReader(io.StringIO(call("export", sample, "--format", "csv").stdout)))
    for by in ("function", "line", "zone", "allocation", "type"):
        misses = [float(it["simulated_L1_misses"]) for it in rows if it["by"] == by]
        assert misses == pytest.approx([it["misses"][0] for it in found[f"{by}s"]])

    call("report", sample, "-o", "out")
    for text in (call("summary", sample).stdout, Path("out/index.html").read_text()):
        assert found["functions"][0]["name"] in text
        assert ("False sharing" in text) == bool(found["sharing"])
    assert "events: " in call("export", sample, "--format", "callgrind").stdout
    call("compare", sample, sample, "--fail-on-misses", "0")


@pytest.mark.parametrize("sample", RACES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_race_of_commands_opens_whole(sample):
    (duel,) = read(sample)["duels"]
    rows = list(csv.DictReader(io.StringIO(call("export", sample, "--format", "csv").stdout)))
    times = [float(row["ns_per_frame"]) if row["ns_per_frame"] else None for row in rows]
    assert times == [entry["ns_per_frame"] for entry in duel["entries"]]

    call("report", sample, "-o", "out")
    for text in (call("summary", sample).stdout, Path("out/index.html").read_text()):
        assert all(entry["label"] in text for entry in duel["entries"])
    call("compare", sample, sample, "--fail-on-regression", "0")


def test_the_headers_and_the_changelog_have_the_programs_version():
    version = call("--version").stdout.split()[1].rstrip(",")
    major, minor, patch = map(int, version.split("."))
    number = 10000 * major + 100 * minor + patch
    assert f"#define CD_ABI_VERSION {number}\n" in (ROOT / "variants/variant.h").read_text()
    assert re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1] == version


def test_new_files_have_every_released_field_and_none_that_is_not_documented():
    call("new", "particles", "mine")
    sweeps = ("--n", "300,2k", "--set", "churn=0,0.3", "--budget", "2us")
    caches = ("--caches", "L1=32K,L2=256K")  # small ones, for a quick probe
    race("particles", "--variant", "flag_skip,sorted_active", *sweeps, *caches, "--add", "mine.c")
    call("probe", "--into", "results.json", *caches)
    call("analyze", "--into", "results.json", "--add", "mine.c")
    today = field_paths(read("results.json"))
    trace = ("--trace", ROOT / "examples" / "skirmish.csv", "--variant", "naive,grid_simd")
    today |= field_paths(race("collision", *trace)[1])
    call("new", "layout", "units")
    call("layout", "units.c", "--n", "300", "--variant", "declared,soa", "-o", "layout.json")
    today |= field_paths(read("layout.json"))
    for command in ((built("walks.c"), "zones", 2), (built("threads.c"), "false")):
        profile(*command)
        today |= field_paths(read("p.json"))
    call("race", "--figure", "{ms} ms", "-o", "race.json", "echo 100 ms", "echo 300 ms")
    today |= field_paths(read("race.json"))
    lost = field_paths([read(sample) for sample in SAMPLES]) - today
    assert [it for it in lost if not it.startswith("/profile/sources")] == []  # now always empty

    documented = set(
        re.findall(r"(?:`|\*\*)(\w+)(?=`|\*\*)", (ROOT / "docs/results.md").read_text())
    )
    assert sorted({path.rsplit("/", 1)[-1] for path in today if path} - documented) == []


if __name__ == "__main__":
    lines = (f"{json.dumps(group)}: {json.dumps(names)}" for group, names in public_names().items())
    print("{\n" + ",\n".join(lines) + "\n}")
