"""Prints the flags that variants and peers are compiled with, as a C header. Meson runs it."""

import json
import re
import shlex
import sys
from collections import defaultdict
from pathlib import Path

LIBRARY = re.compile(r"variants/lib(variants|peers)_(\w+)\.a\.p/")
# These change no code. Results name no path, so whatever holds one is left out too.
IRRELEVANT = re.compile(r"-(I|W|M|c$|o$|pipe|isystem|include|fdiagnostics|fcolor)|[^-]|.*[/\\]")


def relevant_flags(command: str) -> str:
    return " ".join(word for word in shlex.split(command) if not IRRELEVANT.match(word))


def main(compile_commands: str) -> None:
    flags: dict[str, dict[str, str]] = defaultdict(lambda: {"variants": "", "peers": ""})
    for unit in json.loads(Path(compile_commands).read_bytes()):
        library = LIBRARY.match(unit["output"].replace("\\", "/"))
        # Most peers are C++.
        if library and (library[1] == "variants" or unit["file"].endswith(".cpp")):
            flags[library[2]][library[1]] = relevant_flags(unit["command"])
    for isa, found in flags.items():
        texts = (isa, found["variants"], found["peers"])
        print("{" + ", ".join(json.dumps(text, ensure_ascii=False) for text in texts) + "},")


if __name__ == "__main__":
    main(sys.argv[1])
