"""What `cacheduel report` runs, with the folder as its argument and the results as its input."""

import gc
import os
import signal
import sys
from pathlib import Path

EXIT_FAULT = 1
EXIT_USAGE = 2
EXIT_INTERRUPTED = 130


def _end_on_signals() -> None:
    """At once: an exception could be raised anywhere, and the workers end with their parent."""
    stops = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32":
        stops.append(signal.SIGHUP)
    for stop in stops:
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, lambda *_: os._exit(EXIT_INTERRUPTED))


def main(folder: str) -> int:
    _end_on_signals()
    # Not before, since importing matplotlib takes long enough to be interrupted.
    from .drawing.workers import WorkerLostError
    from .page import InputError, write_report
    from .report_input import read_input

    gc.disable()  # the results are millions of objects, and none is garbage
    try:
        given = read_input(sys.stdin.buffer.read())
        index = write_report(given, Path(folder))
    except InputError as error:
        print(f"cacheduel: {error}", file=sys.stderr)
        return EXIT_USAGE
    except OSError as error:
        print(f"cacheduel: cannot write to {folder}: {error.strerror}", file=sys.stderr)
        return EXIT_FAULT
    except WorkerLostError:
        print(
            "cacheduel: a process that drew charts was killed or failed. If memory ran out, run "
            "this again: under `taskset -c 0` it uses one process, and less memory",
            file=sys.stderr,
        )
        return EXIT_FAULT
    sys.stderr.buffer.write("".join(f"{note}\n" for note in given.source_notes).encode())
    sys.stderr.flush()
    sys.stdout.buffer.write(b"Report: " + bytes(index) + b"\n")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
