"""Processors with several kinds of core, as made-up topologies."""

import itertools
import json
import os
from pathlib import Path

import pytest
from driver import TINY, call, race

_numbers = itertools.count(1)


def part(kind, cpus, inside="", **attributes):
    mask = hex(sum(1 << cpu for cpu in cpus))
    attributes |= {"cpuset": mask, "complete_cpuset": mask, "gp_index": next(_numbers)}
    attributes |= {"nodeset": "0x1", "complete_nodeset": "0x1"}
    listed = " ".join(f'{name}="{value}"' for name, value in attributes.items())
    return f'<object type="{kind}" {listed}>{inside}</object>'


def cache(level, kib, cpus, inside):
    shape = {"cache_linesize": 64, "cache_associativity": 8, "cache_type": int(level == 1)}
    return part(f"L{level}Cache", cpus, inside, cache_size=kib << 10, depth=level, **shape)


def cores(cpus, l1=32, l2=1024, l3=None):
    def core(cpu):
        unit = part("Core", [cpu], part("PU", [cpu], os_index=cpu), os_index=cpu)
        return cache(2, l2, [cpu], cache(1, l1, [cpu], unit))

    inside = "".join(map(core, cpus))
    return cache(3, l3 << 10, cpus, inside) if l3 else inside


def kind(cpus, **infos):
    inside = "".join(f'<info name="{name}" value="{value}"/>' for name, value in infos.items())
    return f'<cpukind cpuset="{hex(sum(1 << cpu for cpu in cpus))}">{inside}</cpukind>'


def topology(cpus, inside, *kinds, version="2.0"):
    memory = part("NUMANode", cpus, os_index=0, local_memory=1 << 33)
    allowed = {"allowed_cpuset": hex(sum(1 << cpu for cpu in cpus)), "allowed_nodeset": "0x1"}
    machine = part("Machine", cpus, memory + inside, os_index=0, **allowed)
    Path("machine.xml").write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE topology SYSTEM "hwloc2.dtd">\n'
        f'<topology version="{version}">{machine}{"".join(kinds)}</topology>\n'
    )
    return ("--topology", "machine.xml")


def kinds_in(machine):
    text = call("doctor", *machine).stdout
    listed = text.split("measures on")[0].partition("kinds of core")[2]
    return [line.strip() for line in listed.strip().splitlines()]


def chosen_in(machine):
    return json.loads(call("doctor", "--json", *machine).stdout)["chosen_cpu"]


def x3d(*kinds):
    return topology(range(8), cores(range(4), l3=96) + cores(range(4, 8), l3=32), *kinds)


@pytest.mark.parametrize(
    "kinds",
    [(), (kind(range(4), FrequencyMaxMHz=5250), kind(range(4, 8), FrequencyMaxMHz=5750))],
    ids=["one frequency", "two"],
)
def test_an_x3d_is_measured_on_its_large_cache_and_the_run_names_the_other_die(kinds):
    machine = x3d(*kinds)
    assert kinds_in(machine) == [
        "performance (96 MiB L3): CPUs 0-3",
        "performance (32 MiB L3): CPUs 4-7",
    ]
    done, results = race(*TINY, *machine)
    assert results["machine"]["caches"][-1]["bytes"] == 96 << 20
    assert results["machine"]["core_kinds"] == 2
    assert "run again with --cpu 7 for performance (32 MiB L3)" in done.stderr
    assert "--cpu 3 for performance (96 MiB L3)" in call("doctor", *machine, "--cpu", 7).stdout


def test_favoured_cores_are_performance_cores_like_the_rest():
    machine = topology(
        range(8),
        cache(3, 24 << 10, range(6), cores(range(4), 48, 2048) + cores([4, 5])) + cores([6, 7]),
        kind([1], CoreType="IntelCore", FrequencyMaxMHz=5100),
        kind([0, 2, 3], CoreType="IntelCore", FrequencyMaxMHz=4800),
        kind([4, 5], CoreType="IntelAtom", FrequencyMaxMHz=3800),
        kind([6, 7], CoreType="IntelAtom", FrequencyMaxMHz=2500),
    )
    assert kinds_in(machine) == [
        "performance (IntelCore): CPUs 0-3",
        "efficiency (IntelAtom, 24 MiB L3): CPUs 4-5",
        "efficiency (IntelAtom, 1 MiB L2): CPUs 6-7",
    ]
    assert chosen_in(machine) == 1
    assert "kinds of core" not in race(*TINY, *machine)[0].stderr


def test_equal_cores_with_a_frequency_each_are_one_kind():
    ladder = [kind([cpu], FrequencyMaxMHz=5000 + 300 * cpu) for cpu in range(8)]
    assert kinds_in(topology(range(8), cores(range(8), l3=32), *ladder)) == []


def test_compact_cores_with_the_same_caches_are_another_kind():
    speeds = kind([0, 1], FrequencyMaxMHz=4900), kind([2, 3], FrequencyMaxMHz=3500)
    machine = topology(range(4), cores(range(4), l3=16), *speeds)
    assert kinds_in(machine) == ["performance: CPUs 0-1", "efficiency: CPUs 2-3"]


def test_three_tiers():
    speeds = [kind([cpu], FrequencyMaxMHz=mhz) for cpu, mhz in enumerate((1800, 2400, 3200))]
    machine = topology(range(3), cores(range(3)), *speeds)
    assert kinds_in(machine) == ["performance: CPUs 2", "mid-range: CPUs 1", "efficiency: CPUs 0"]


@pytest.mark.skipif(not {0, 1} <= os.sched_getaffinity(0), reason="it needs CPUs 0 and 1")
def test_a_duel_that_mixes_kinds_says_so():
    speeds = kind([0], FrequencyMaxMHz=5000), kind([1], FrequencyMaxMHz=3000)
    machine = topology(range(2), cores(range(2)), *speeds)
    selectors = ("squads", "--n", "100", "--variant", "squad_owned", "--set", "threads=1,2")
    alone, mixed = race(*selectors, *machine, env={"HWLOC_THISSYSTEM": "1"})[1]["duels"]
    assert mixed["cpus"] == [0, 1]
    assert any("only 1 of the 2 threads run on performance" in it for it in mixed["warnings"])
    assert not any("threads run on" in it for it in alone["warnings"])


def test_a_format_that_hwloc_cannot_read_is_named():
    hwloc = json.loads(call("doctor", "--json").stdout)["build"]["hwloc"]
    reads_3 = tuple(map(int, hwloc.split(".")[:2])) >= (2, 10)
    version = 4 if reads_3 else 3
    machine = topology([0], cores([0]), version=f"{version}.0")
    refusal = call("doctor", *machine, status=2).stderr
    assert f"format of hwloc {version}, which this cacheduel's hwloc {hwloc}" in refusal
