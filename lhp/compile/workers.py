"""Spreads a function over the machine's cores."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

# Below this, starting workers and warming each one up costs more than it saves.
_ITEMS_PER_WORKER = 100
_BATCH = 48

Work = Callable[[Sequence[str]], list[bytes]]
_work: Work


def spread(work: Work, items: list[str], max_workers: int | None) -> Iterator[bytes]:
    """The results, in the order of the items. `work` gets a batch of them at a time."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    count = min(max_workers or min(cores, 8), len(items) // _ITEMS_PER_WORKER)
    batches = _batches(items, max(count, 1))
    # Workers inherit the project by forking, which Windows lacks and other threads make unsafe.
    if count < 2 or sys.platform == "win32" or threading.active_count() > 1:
        yield from chain.from_iterable(map(work, batches))
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(count, get_context("fork"), _start, (work, os.getpid()))
    try:
        yield from chain.from_iterable(pool.map(_run, batches))
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(items: list[str], workers: int) -> Iterator[list[str]]:
    """They get smaller towards the end, so that the workers finish together."""
    done = 0
    while done < len(items):
        size = max(8, min(_BATCH, (len(items) - done) // (workers * 4)))
        yield items[done : done + size]
        done += size


def _start(work: Work, parent: int) -> None:
    import signal

    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A worker would wait for ever on the queue of a parent that was killed.
    signal.signal(signal.SIGALRM, lambda *_: os.getppid() == parent or os._exit(1))
    signal.setitimer(signal.ITIMER_REAL, 1, 1)


def _run(batch: Sequence[str]) -> list[bytes]:
    return _work(batch)
