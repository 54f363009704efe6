#!/usr/bin/env python3
"""The Linux side of bridge.c. Wine's drive Z: is the root folder."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

MINGW = "x86_64-w64-mingw32-"
SPECS = Path(__file__).resolve().parents[2] / "harness/rewrite/native/assembler.specs"
PROGRAMS = {
    "gcc": [MINGW + "gcc-posix"],
    "g++": [MINGW + "g++-posix"],
    "as": [MINGW + "as"],
    "clang": ["clang"],
    "clang-cl": ["clang", "--driver-mode=cl"],
    "lld-link": ["lld-link"],
}


def on_linux(word):
    return re.sub(r"Z:(?=/)", "", word.replace("\\", "/"))


def through_wine(folder, request):
    """The flags that have Linux's GCC call the as.exe in that folder."""
    script = Path(f"{request}.tools/as")
    script.parent.mkdir()
    script.write_text(
        f'#!/bin/sh\nLC_ALL=C.UTF-8 exec wine {shlex.quote(folder + "as.exe")} "$@"\n'
    )
    script.chmod(0o755)
    return [f"-B{script.parent}/", f"-specs={SPECS}"]


def answer(request):
    folder, own, *words = map(on_linux, request.read_text().split("\0"))
    if words == ["-print-prog-name=as"]:
        return subprocess.CompletedProcess(words, 0, b"as\r\n", b"")
    command = list(PROGRAMS[Path(own).stem])
    for word in words:
        command += through_wine(word[2:], request) if word.endswith("/assembler/") else [word]
    # Or the next Wine would take over this one's connection to its server.
    variables = {k: v for k, v in os.environ.items() if not k.startswith("WINESERVERSOCKET")}
    done = subprocess.run(
        command, cwd=folder, env=variables, stdin=subprocess.DEVNULL, capture_output=True
    )
    # The programs that Clang says it would run are to come here too.
    done.stderr = re.sub(rb'(?m)^ "[^"]*/(clang|lld-link)[^"]*"', rb' "\1"', done.stderr)
    return done


def main(request):
    try:
        done = answer(request)
    except Exception as error:  # or bridge.c would wait for ever
        done = subprocess.CompletedProcess([], 1, b"", repr(error).encode())
    Path(f"{request}.out").write_bytes(done.stdout)
    Path(f"{request}.err").write_bytes(done.stderr)
    Path(f"{request}.draft").write_bytes(bytes([done.returncode % 256]))
    Path(f"{request}.draft").rename(f"{request}.status")


if __name__ == "__main__":
    main(Path(on_linux(sys.argv[1])))
