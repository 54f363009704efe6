"""Draws many charts, on several cores."""

import gc
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .chart import Chart, Drawing, draw_chart
from .sheet import configure

MOST_WORKERS = 8

# Forked workers inherit these. Sending each chart would copy all the results every time.
_charts: list[Chart] = []


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the pool
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _draw(folder: Path, index: int) -> Drawing:
    return draw_chart(_charts[index], folder)


def draw_all(charts: list[Chart], folder: Path) -> dict[str, Drawing]:
    """Raises BrokenProcessPool if a worker is killed."""
    configure()
    _charts[:] = charts
    gc.freeze()  # or every collection would go through all the results again
    workers = min(len(os.sched_getaffinity(0)), len(charts) // 2, MOST_WORKERS)
    if workers <= 1:
        return {chart.name: draw_chart(chart, folder) for chart in charts}
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker)
    try:
        jobs = [pool.submit(_draw, folder, index) for index in range(len(charts))]
        return {chart.name: job.result() for chart, job in zip(charts, jobs, strict=True)}
    finally:
        pool.shutdown(cancel_futures=True)
