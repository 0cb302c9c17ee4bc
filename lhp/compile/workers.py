"""Spreads a function over the machine's cores."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator

# Below this, starting workers and warming each one up costs more than it saves.
_ITEMS_PER_WORKER = 100
_work: Callable[[str], bytes]


def spread(
    work: Callable[[str], bytes], items: list[str], max_workers: int | None
) -> Iterator[bytes]:
    """The results, in the order of the items."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    count = min(max_workers or min(cores, 8), len(items) // _ITEMS_PER_WORKER)
    # Workers inherit the project by forking, which Windows lacks and other threads make unsafe.
    if count < 2 or sys.platform == "win32" or threading.active_count() > 1:
        yield from map(work, items)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(count, get_context("fork"), _start, (work, os.getpid()))
    try:
        yield from pool.map(_run, items, chunksize=max(1, min(50, len(items) // (count * 16))))
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[str], bytes], parent: int) -> None:
    import signal

    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A worker would wait for ever on the queue of a parent that was killed.
    signal.signal(signal.SIGALRM, lambda *_: os.getppid() == parent or os._exit(1))
    signal.setitimer(signal.ITIMER_REAL, 1, 1)


def _run(item: str) -> bytes:
    return _work(item)
