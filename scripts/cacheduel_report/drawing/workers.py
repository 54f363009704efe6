"""Draws many charts, on several cores.

Each worker has a pipe of its own, so either side sees at once that the other is gone. The standard
library's pools share one, and wait for ever on a result that a killed worker had half sent.
"""

import gc
import multiprocessing
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import cast

from .chart import Chart, Drawing, draw_chart
from .sheet import configure

MOST_WORKERS = 8
CHARTS_FOR_A_LINE = 50


class WorkerLostError(Exception):
    pass


def _serve(pipe: Connection, inherited: list[Connection], charts: list[Chart]) -> None:
    for other in inherited:
        other.close()
    with suppress(EOFError, ConnectionError):
        while True:
            chart = charts[pipe.recv()]
            pipe.send((chart.name, draw_chart(chart)))


def _start_workers(count: int, charts: list[Chart]) -> list[Connection]:
    """They are forked, since sending each chart would copy all the results every time."""
    context = multiprocessing.get_context("fork")
    pipes: list[Connection] = []
    for _ in range(count):
        ours, theirs = context.Pipe()
        pipes.append(ours)
        context.Process(target=_serve, args=(theirs, pipes, charts), daemon=True).start()
        theirs.close()
    return pipes


def _share_out(chart_count: int, idle: list[Connection]) -> Iterator[tuple[str, Drawing]]:
    waiting = list(reversed(range(chart_count)))
    busy: list[Connection] = []
    while waiting or busy:
        while waiting and idle:
            busy.append(idle.pop())
            busy[-1].send(waiting.pop())
        for pipe in cast("list[Connection]", wait(busy)):
            try:
                yield pipe.recv()
            except (EOFError, OSError) as error:
                raise WorkerLostError from error
            busy.remove(pipe)
            idle.append(pipe)


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        line = f"Drawing chart {done + 1} of {total}" if done < total else ""
        print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)
    elif done % CHARTS_FOR_A_LINE == 0 and done < total:
        print(f"Drew {done} of {total} charts", file=sys.stderr, flush=True)


def draw_all(charts: list[Chart]) -> dict[str, Drawing]:
    configure()
    gc.freeze()  # or every collection would go through all the results again
    gc.enable()
    cpus = 1 if sys.platform == "win32" else len(os.sched_getaffinity(0))  # Windows cannot fork
    workers = min(cpus, len(charts) // 2, MOST_WORKERS)
    drawings = {}
    try:
        for name, drawing in (
            _share_out(len(charts), _start_workers(workers, charts))
            if workers > 1
            else ((chart.name, draw_chart(chart)) for chart in charts)
        ):
            drawings[name] = drawing
            _show_progress(len(drawings), len(charts))
    except ConnectionError as error:
        raise WorkerLostError from error
    return {chart.name: drawings[chart.name] for chart in charts}
