"""Rivals have the same instruction set and flags, and sizes follow the effective cache."""

import json
import os
import subprocess
from pathlib import Path

import invented
import pytest
from driver import BUILD, call, edited_starter, entries, patterns, race, read, write


def test_every_variant_is_built_for_every_instruction_set():
    variants = [variant for pattern in patterns().values() for variant in pattern["variants"]]
    built = {tuple(variant["isas"]) for variant in variants if not variant["missing"]}
    assert len(built) == 1


@pytest.mark.parametrize("choice", [(), ("--isa", "portable")])
def test_a_duel_has_one_instruction_set_and_the_flags_say_which(choice):
    results = race("--add", edited_starter("squads", "mine"), "--n", "50", *choice)[1]
    isa = results["machine"]["isa"]
    timed = [entry for entry in results["duels"][0]["entries"] if entry["status"] == "ok"]
    assert {entry["isa"] for entry in timed} == {isa}
    assert ("-mavx2" in results["build"]["flags"].split()) == isa.startswith("avx")
    assert ("-mavx512f" in results["build"]["flags"].split()) == (isa == "avx512")


def test_a_library_that_was_built_for_less_is_pointed_out():
    flags = ["-shared", "-fPIC", "-DCD_PORTABLE", "-I", BUILD / "kit", "-o", "mine.so"]
    source = edited_starter("particles", "mine")
    subprocess.run([os.environ.get("CC", "cc"), *flags, source], check=True)
    results = race("--add", "mine.so", "--n", "50", "--variant", "mine")[1]
    warned = any("mine was built as portable code" in it for it in results["duels"][0]["warnings"])
    assert warned == (results["machine"]["isa"] != "portable")


def test_peers_are_built_without_the_standard_librarys_checks():
    flags = json.loads(call("doctor", "--json").stdout)["build"]["peer_flags"]
    if flags is None:
        pytest.skip("no peer was built")
    about_checks = [flag for flag in flags.split() if "_GLIBCXX_ASSERTIONS" in flag]
    assert about_checks[-1] == "-U_GLIBCXX_ASSERTIONS"
    assert "-DNDEBUG" in flags.split()


def test_a_sweep_says_where_its_baseline_changes():
    times = ({"a": 9, "b": 5, "c": 1}, {"a": None, "b": 5, "c": 1})
    duels = [invented.duel(it, n=n) for it, n in zip(times, (10, 5000), strict=True)]
    markdown = call("export", write(invented.results(*duels)), "--format", "markdown").stdout
    assert "It is a at first, then b from n=5,000." in markdown


class Finding:
    """Plants what the probe is taken to have found of the last cache."""

    def __init__(self, home):
        self.env = {"XDG_CACHE_HOME": str(home)}
        caches = json.loads(call("doctor", "--json", env=self.env).stdout)["machine"]["caches"]
        self.records = list(home.glob("cacheduel/effective-cache-*"))
        self.reported = caches[-1]["bytes"] if caches else 0

    def plant(self, fraction):
        self.records[0].write_text(str(self.reported // fraction))

    def sizes(self):
        listed = json.loads(call("list", "entities", "--json", env=self.env).stdout)
        return listed["patterns"][0]["sizes"]


@pytest.fixture
def finding(tmp_path):
    found = Finding(tmp_path)
    if not found.records:
        pytest.skip("this machine has no shared cache to measure")
    return found


def test_sizes_and_the_model_follow_the_cache_that_was_found(finding):
    finding.plant(1)
    whole = finding.sizes()
    finding.plant(4)
    assert finding.sizes()[-1] < whole[-1]
    selectors = ("entities", "--n", "100", "--variant", "soa")
    call("analyze", *selectors, "-o", "found.json", env=finding.env)
    results = read("found.json")
    last = results["machine"]["caches"][-1]
    assert (last["bytes"], last["effective_bytes"]) == (finding.reported, finding.reported // 4)
    modelled = results["duels"][0]["cache_model"]["levels"][-1]["bytes"]
    assert modelled == pytest.approx(finding.reported / 4, rel=0.01)

    call("analyze", *selectors, "--caches", "L1=32K,L3=64M", "-o", "given.json", env=finding.env)
    assert read("given.json")["duels"][0]["cache_model"]["levels"][-1]["bytes"] == 64 << 20


def test_a_file_keeps_its_cache_when_a_later_probe_finds_another(finding):
    finding.plant(4)
    results = race("hotcold", "--variant", "soa_simd", "--set", "cold_bytes=16", env=finding.env)[1]
    write({**results, "complete": False, "duels": results["duels"][:1]}, "results.json")
    finding.plant(1)
    resumed = race("--resume", env=finding.env)[1]
    assert [it["params"] for it in resumed["duels"]] == [it["params"] for it in results["duels"]]
    call("analyze", "--into", "results.json", "--n", results["duels"][0]["params"]["n"],
         "hotcold", "--set", "cold_bytes=16", env=finding.env)  # fmt: skip
    duel = read("results.json")["duels"][0]
    assert duel["cache_model"]["levels"][-1]["bytes"] < finding.reported / 3
    assert entries(duel)["soa_simd"]["cache"]


@pytest.mark.parametrize("damage", ["", "nonsense", "7", "1e30"])
def test_a_damaged_record_is_measured_again(finding, damage):
    finding.records[0].write_text(damage)
    finding.sizes()
    assert 1 << 20 <= int(Path(finding.records[0]).read_text()) <= finding.reported
