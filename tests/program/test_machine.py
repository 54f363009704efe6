"""Pinning, kinds of core, caches and the sizes that follow from them."""

import json
import os
import platform
import subprocess
from pathlib import Path

import pytest
from driver import ROOT, TINY, call, race

HYBRID = ROOT / "tests" / "data" / "hybrid.xml"


def doctor(*options, **more):
    return json.loads(call("doctor", "--json", *options, **more).stdout)


def sizes(pattern, *options):
    return json.loads(call("list", pattern, "--json", *options).stdout)["patterns"][0]["sizes"]


def test_pinning_stays_inside_a_mask_of_one_cpu():
    cpu = min(os.sched_getaffinity(0))
    taskset = ("taskset", "-c", cpu)
    assert race(*TINY, under=taskset)[1]["machine"]["pinned_cpu"] == cpu
    refusal = call("run", *TINY, "--cpu", cpu + 1, under=taskset, status=2)
    assert refusal.stderr.endswith(f"Choose from: {cpu}\n")


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one CPU")
def test_a_cpu_outside_the_mask_is_refused_with_a_cure_that_works():
    given, isolated = sorted(os.sched_getaffinity(0))[:2]
    taskset = ("taskset", "-c", given)
    refusal = call("doctor", "--cpu", isolated, under=taskset, status=2).stderr
    assert "isolcpus" in refusal
    cure = refusal.split("`")[1].split()
    assert doctor("--cpu", isolated, under=(*taskset, *cure))["machine"]["pinned_cpu"] == isolated


def test_a_hybrid_processor_gives_a_fast_core_and_that_cores_caches():
    fast, frugal = doctor("--topology", HYBRID), doctor("--topology", HYBRID, "--cpu", "3")
    assert fast["chosen_cpu"] == 1
    assert fast["machine"]["pinned_core_kind"] == "performance (IntelCore)"
    assert frugal["machine"]["pinned_core_kind"] == "efficiency (IntelAtom)"
    shapes = [
        [(c["bytes"], c["ways"], c["line_bytes"]) for c in d["machine"]["caches"]]
        for d in (fast, frugal)
    ]
    assert shapes[0] == [(49152, 12, 128), (1310720, 10, 128)]
    assert shapes[1] == [(32768, 8, 128), (2097152, None, 128)]


def test_another_machines_topology_is_never_passed_off_as_pinned():
    results = race(*TINY, env={"HWLOC_XMLFILE": str(HYBRID)})[1]
    assert results["machine"]["pinned_cpu"] is None
    assert results["machine"]["caches_from"] == "another machine"
    assert any("another machine" in warning for warning in results["warnings"])


def test_a_bad_topology_is_an_error():
    Path("bad.xml").write_text("<html/>")
    assert "bad.xml" in call("doctor", "--topology", "bad.xml", status=2).stderr
    assert "gone.xml" in call("doctor", env={"HWLOC_XMLFILE": "gone.xml"}, status=2).stderr
    assert "HWLOC_SYNTHETIC" in call("doctor", env={"HWLOC_SYNTHETIC": "?"}, status=2).stderr


def test_unknown_caches_are_a_warning_and_can_be_given_by_hand():
    bare = {"HWLOC_SYNTHETIC": "package:1 core:2 pu:1"}
    assert "--caches" in call("doctor", env=bare).stdout
    (cache,) = doctor("--caches", "L1=1.5M/12/128", env=bare)["machine"]["caches"]
    assert (cache["bytes"], cache["ways"], cache["line_bytes"]) == (1572864, 12, 128)


@pytest.mark.parametrize(
    ("caches", "limits"),
    [
        ("L1=48K,L2=2M,L3=30M", [48 << 10, 2 << 20, 30 << 20]),
        ("L1=3K,L2=512K", [3 << 10, 512 << 10]),
    ],
)
def test_a_size_lies_in_each_cache_level_and_one_well_past(caches, limits):
    counts = sizes("entities", "--caches", caches)
    *inside, past = (48 * n for n in counts)
    for working_set, inner, outer in zip(inside, [0, *limits[:-1]], limits, strict=True):
        assert inner < working_set < outer
    assert past > 2.3 * limits[-1]
    assert all(n & (n - 1) for n in counts)
    assert len(sizes("entities", "--caches", caches, "--preset", "full")) > len(counts)


def test_particles_always_has_100000():
    assert 100000 in sizes("particles")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="not x86")
def test_the_widest_vectors_are_used_that_the_kernel_reports():
    flags = set(Path("/proc/cpuinfo").read_text().split())
    widest = "avx512" if {"avx512vl", "avx512bw", "avx512dq"} <= flags else "avx2"
    assert doctor()["machine"]["isa"] == (widest if {"avx2", "bmi2"} <= flags else "portable")


@pytest.mark.parametrize(
    "variable", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "cores"}, {"GOMP_CPU_AFFINITY": "0"}]
)
def test_openmps_variables_for_binding_change_nothing(variable):
    def machine(**options):
        return call("doctor", **options).stdout.split("  memory")[0]

    assert machine(env=variable) == machine()
    assert f"usable: {len(os.sched_getaffinity(0))}\n" in machine(env=variable)


def test_a_noexec_mount_is_named():
    Path("mounted").mkdir()
    script = 'mount -t tmpfs -o noexec none mounted && cp mine.* mounted && exec "$@"'
    under = ("unshare", "-rm", "sh", "-c", script, "sh")
    call("new", "particles", "mine")
    headers = Path(call("new", "pool", "other").stdout.split("is ")[1].split("\n")[0]).parents[1]
    subprocess.run(
        ["cc", "-shared", "-fPIC", f"-I{headers}", "mine.c", "-o", "mine.so"], check=True
    )
    if subprocess.run([*under, "true"], check=False, capture_output=True).returncode:
        pytest.skip("this user may not mount a file system")
    source = call("check", "--add", "mine.c", under=under, env={"TMPDIR": "mounted"}, status=2)
    assert "mounted is mounted noexec" in source.stderr
    assert "set TMPDIR" in source.stderr
    assert "noexec" in call("check", "--add", "mounted/mine.so", under=under, status=2).stderr
