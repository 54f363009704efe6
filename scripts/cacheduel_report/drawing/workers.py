"""Draws many charts, on several cores.

Each worker has a pipe of its own, so either side sees at once that the other is gone. The standard
library's pools share one, and wait for ever on a result that a killed worker had half sent.
"""

import gc
import multiprocessing
import os
import sys
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import cast

from .chart import Chart, Drawing, draw_chart
from .sheet import configure

MOST_WORKERS = 8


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


def _share_out(chart_count: int, idle: list[Connection]) -> dict[str, Drawing]:
    waiting = list(reversed(range(chart_count)))
    busy: list[Connection] = []
    drawings = {}
    while waiting or busy:
        while waiting and idle:
            busy.append(idle.pop())
            busy[-1].send(waiting.pop())
        for pipe in cast("list[Connection]", wait(busy)):
            try:
                name, drawing = pipe.recv()
            except (EOFError, OSError) as error:
                raise WorkerLostError from error
            drawings[name] = drawing
            busy.remove(pipe)
            idle.append(pipe)
    return drawings


def draw_all(charts: list[Chart]) -> dict[str, Drawing]:
    configure()
    gc.freeze()  # or every collection would go through all the results again
    cpus = 1 if sys.platform == "win32" else len(os.sched_getaffinity(0))  # Windows cannot fork
    workers = min(cpus, len(charts) // 2, MOST_WORKERS)
    if workers <= 1:
        return {chart.name: draw_chart(chart) for chart in charts}
    try:
        drawings = _share_out(len(charts), _start_workers(workers, charts))
    except ConnectionError as error:
        raise WorkerLostError from error
    return {chart.name: drawings[chart.name] for chart in charts}
