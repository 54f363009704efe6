"""Checks that random programs from Csmith print the same checksum traced as plain."""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from shutil import which

FLAGS = (
    "-O0",
    "-O1 -fPIC",
    "-O2",
    "-Os -fstack-protector-all",
    "-O3 -march=native",
    "-O2 -funroll-loops -ffunction-sections -Wl,--gc-sections",
    "-O3 -fno-inline -fno-pie -no-pie",
)
# Many of the programs never end.
SECONDS_FOR_PLAIN = 0.5
SECONDS_FOR_TRACED = 120


def output_of(*command: str | Path, folder: str, seconds: float | None = None) -> str:
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=True, timeout=seconds
    ).stdout


def check(cacheduel: str, seed: int, compiler: str, flags: str) -> str:
    """Says "same", "endless", or what went wrong."""
    headers = Path(which("csmith") or "").resolve().parents[1] / "include/csmith"
    build = ("-w", f"-I{headers}", *flags.split(), "random.c", "-o")
    with tempfile.TemporaryDirectory() as folder:
        output_of("csmith", "--seed", str(seed), "-o", "random.c", folder=folder)
        output_of(compiler, *build, "plain", folder=folder)
        try:
            expected = output_of("./plain", folder=folder, seconds=SECONDS_FOR_PLAIN)
        except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
            expected = ""
        if "checksum" not in expected:  # Clang may remove an endless loop, and all that follows
            return "endless"
        profile = (cacheduel, "profile", "--caches", "L1=32K/8,L2=1M/16", "-o", os.devnull, "--")
        try:
            output_of(cacheduel, "cc", f"--compiler={compiler}", *build, "traced", folder=folder)
            found = [
                output_of(*prefix, "./traced", folder=folder, seconds=SECONDS_FOR_TRACED)
                for prefix in ((), profile)
            ]
        except subprocess.SubprocessError as error:
            return f"seed {seed}, {compiler} {flags}: {error}"
    return "same" if found == [expected] * 2 else f"seed {seed}, {compiler} {flags}: {found}"


def main(cacheduel: str, count: str = "1000", *compilers: str) -> int:
    builds = list(product(FLAGS, compilers or ("gcc", "clang")))
    outcomes: Counter[str] = Counter()

    def check_seed(seed: int) -> str:
        flags, compiler = builds[seed % len(builds)]
        return check(cacheduel, seed, compiler, flags)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        while missing := int(count) - outcomes.total() + outcomes["endless"]:
            first = outcomes.total() + 1
            outcomes.update(pool.map(check_seed, range(first, first + missing)))
    faults = [it for it in outcomes if it not in ("same", "endless")]
    print(*faults, sep="\n", end="\n" if faults else "")
    print(f"{outcomes['same']} of {count} programs print the same checksum traced as plain.")
    print(f"{outcomes['endless']} more were left out, since their plain build does not finish.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
