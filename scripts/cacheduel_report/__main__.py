"""What `cacheduel report` runs, with the folder and then the results files as arguments."""

import sys
from pathlib import Path

from .outline import outline
from .page import write_report
from .results import InputError, load

EXIT_FAULT = 1
EXIT_USAGE = 2
EXIT_INTERRUPTED = 130


def main(folder: str, *files: str) -> int:
    try:
        index = write_report(outline([load(Path(file)) for file in files]), Path(folder))
    except InputError as error:
        print(f"cacheduel: {error}", file=sys.stderr)
        return EXIT_USAGE
    except OSError as error:
        print(f"cacheduel: cannot write to {folder}: {error.strerror}", file=sys.stderr)
        return EXIT_FAULT
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    sys.stdout.buffer.write(b"Report: " + bytes(index) + b"\n")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
