"""Results files: none is lost, and none is misread."""

import bz2
import gzip
import json
import lzma
import signal
import subprocess
from pathlib import Path

import pytest
from driver import CACHEDUEL, ROOT, SAMPLE, TINY, call, race, read, wait_until, write

CACHES = ("--caches", "L1=32K,L2=256K")


def files():
    return sorted(path.name for path in Path().iterdir())


def test_earlier_results_are_kept_beside_the_file_however_often_it_is_replaced():
    Path("results.json").write_bytes(SAMPLE.read_bytes())
    Path("results.json").chmod(0o600)
    call("run", "nonsense", "-o", "results.json", status=2)
    done, second = race(*TINY)
    assert "earlier results in results.json are kept as results.json.1.bak" in done.stderr
    mistyped = call("analyze", *TINY, *CACHES, "-o", "results.json")
    assert "results.json.2.bak" in mistyped.stderr
    call("analyze", "--resume", "-o", "results.json")
    assert files() == ["results.json", "results.json.1.bak", "results.json.2.bak"]
    assert Path("results.json.1.bak").read_bytes() == SAMPLE.read_bytes()
    assert Path("results.json.1.bak").stat().st_mode & 0o777 == 0o600
    assert read("results.json.2.bak") == second


def test_a_second_writer_waits_and_the_work_of_both_is_kept():
    race(*TINY, *CACHES)
    Path("link.json").symlink_to("results.json")
    probe = subprocess.Popen(
        [CACHEDUEL, "probe", "--into", "results.json"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    assert probe.stderr.readline().startswith(b"Measuring")
    probe.send_signal(signal.SIGSTOP)
    try:
        analyze = subprocess.Popen(
            [CACHEDUEL, "analyze", "--into", "link.json"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        assert analyze.stderr.readline().startswith(b"Waiting for another cacheduel")
    finally:
        probe.send_signal(signal.SIGCONT)
    for process in (probe, analyze):
        process.communicate()
        assert process.returncode == 0
    results = read("results.json")
    assert results["probe"]
    assert results["duels"][0]["entries"][0]["cache"]
    assert files() == ["link.json", "results.json"]


def test_missing_folders_are_made_once_the_selection_is_sound():
    call("run", "nonsense", "-o", "a/b/results.json", status=2)
    assert "names a folder" in call("run", *TINY, "-o", "a/", status=2).stderr
    assert "$HOME" in call("run", *TINY, "--output=~/results.json", status=2).stderr
    assert not files()
    call("run", *TINY, "-o", "a/b/results.json")
    assert read("a/b/results.json")["complete"]


def test_standard_output_gets_the_results_and_nothing_else():
    done = call("run", *TINY, "-o", "-")
    assert not files()
    assert json.loads(done.stdout)["complete"]
    assert "bitset" in done.stderr
    assert "bitset" in call("export", "-", "--format", "csv", input=done.stdout).stdout
    for command in (("run", "--resume", "-o"), ("probe", "--into"), ("report", SAMPLE, "-o")):
        call(*command, "-", status=2)
    assert not files()


def test_an_interrupted_run_still_prints_its_results():
    sizes = ",".join(map(str, range(10, 60)))
    with Path("out.json").open("w") as out, Path("log").open("w") as log:
        command = [CACHEDUEL, "run", *TINY, "--n", sizes, "-o", "-"]
        process = subprocess.Popen(command, stdout=out, stderr=log)
    wait_until(lambda: Path("log").read_text().count("] particles") > 1)
    process.terminate()
    assert process.wait() == 130
    assert read("out.json")["duels"]
    assert "saved as FILE: cacheduel run --resume -o FILE" in Path("log").read_text()


TEXT = json.dumps(
    json.loads(SAMPLE.read_text()) | {"warnings": ["5 µs"]}, ensure_ascii=False, indent=1
)
PACKED = lzma.compress(TEXT.encode())


def export(content, **options):
    Path("saved").write_bytes(content)
    return call("export", "saved", "--format", "markdown", **options)


SAVED_AGAIN = {
    "xz": PACKED,
    "xz in two streams": lzma.compress(TEXT[:99].encode()) + lzma.compress(TEXT[99:].encode()),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 be": ("\ufeff" + TEXT).encode("utf-16-be"),
    "cr": TEXT.replace("\n", "\r").encode(),
}


@pytest.mark.parametrize("form", SAVED_AGAIN)
def test_a_file_that_was_packed_or_saved_again_reads_the_same(form):
    assert export(SAVED_AGAIN[form]).stdout == export(TEXT.encode()).stdout


UNREADABLE = {
    "gzip": (gzip.compress(TEXT.encode()), "unpack it with `gzip -dk`"),
    "bzip2": (bz2.compress(TEXT.encode()), "compressed with bzip2"),
    "zstd": (b"\x28\xb5\x2f\xfd" + bytes(9), "compressed with zstd"),
    "zip": (b"PK\3\4" + bytes(9), "zip archive"),
    "tar in xz": (lzma.compress(b"a" * 257 + b"ustar\0" + bytes(999)), "tar archive"),
    "xz, cut short": (PACKED[:-4], "xz data is damaged or cut short"),
    "xz, damaged": (PACKED[:200] + bytes(9) + PACKED[209:], "xz data is damaged"),
    "latin-1": (TEXT.encode("latin-1"), "an encoding other than UTF-8"),
    "utf-16 without a mark": (TEXT.encode("utf-16-le"), "byte order mark"),
    "capitals": (TEXT.upper().encode(), "not a cacheduel results file"),
    "semicolons": (TEXT.replace(",", ";").encode(), "line 2"),
    "decimal commas": (TEXT.replace(".", ",").encode(), "line"),
    "csv": (b"pattern,scenario\n", "not the JSON that `run -o` writes"),
    "web page": (b"\n<!DOCTYPE html>", "a web page"),
    "empty": (b"", "it is empty"),
}


@pytest.mark.parametrize("form", UNREADABLE)
def test_any_other_form_is_refused_with_its_cause(form):
    content, cause = UNREADABLE[form]
    assert cause in export(content, status=2).stderr


def unpacked(path):
    return json.loads(lzma.decompress(Path(path).read_bytes()))


def test_a_name_that_ends_in_xz_is_compressed_at_every_step():
    sizes = ",".join(map(str, range(10, 30)))
    command = [CACHEDUEL, "run", *TINY, *CACHES, "--n", sizes, "-o", "r.json.xz"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: Path("r.json.xz").exists() and len(unpacked("r.json.xz")["duels"]) > 2)
        process.kill()
    assert not unpacked("r.json.xz")["complete"]
    call("run", "--resume", "-o", "r.json.xz")
    call("analyze", "--into", "r.json.xz", "--n", "10")
    results = unpacked("r.json.xz")
    assert (results["complete"], len(results["duels"])) == (True, 21)
    assert any(duel["entries"][0]["cache"] for duel in results["duels"])
    call("run", *TINY, "-o", "r.json.xz")
    assert unpacked("r.json.xz.1.bak") == results


@pytest.mark.parametrize(("name", "cure"), [("r.json.gz", ".json.xz"), ("r.csv", "export")])
def test_a_name_that_promises_another_format_is_refused(name, cure):
    assert cure in call("run", *TINY, "-o", name, status=2).stderr
    assert not files()


def test_the_summary_repeats_the_warnings_of_what_it_shows():
    results = read(SAMPLE)
    results["warnings"] = ["of the run."]
    for duel in results["duels"]:
        duel["warnings"] = ["of a duel"]
    said = call("summary", write(results)).stderr
    assert said == "Warning: of the run.\nWarning: of a duel.\n"


def test_a_file_past_a_limit_is_refused():
    with Path("huge").open("wb") as huge:
        huge.truncate(2**30 + 1)
    assert "at most 1 GiB" in call("summary", "huge", status=2).stderr
    results = read(SAMPLE)
    crowded = {**results, "warnings": ['"duels" \\', "{"], "duels": [{"a": [{}]}] * 50_001}
    assert "50,001 duels" in call("compare", write(crowded), SAMPLE, status=2).stderr
    assert (
        "is damaged" in call("summary", write({**crowded, "duels": [{}] * 50_000}), status=2).stderr
    )
    results["duels"][0]["entries"] *= 65
    assert "limit of 64 entries" in call("summary", write(results), status=2).stderr


def test_the_published_results_open_as_they_are():
    published = sorted(ROOT.glob("results/*/results.json.xz"))
    assert "particles" in call("summary", published[0]).stdout
