"""Spreads work over the machine's cores.

Workers inherit the work and its input by forking. Only results are pickled.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

# Below this, starting workers and warming each one up costs more than it saves.
_FLOWGROUPS_PER_WORKER = 100
_BATCH = 48

Item = TypeVar("Item")
Result = TypeVar("Result")
_work: Callable[..., Any]


def count(flowgroups: int, max_workers: int | None) -> int:
    """How many workers the work on so many flowgroups is worth. One is this process."""
    if sys.platform == "win32" or threading.active_count() > 1:  # threads make forking unsafe
        return 1
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return max(1, min(max_workers or min(cores, 8), flowgroups // _FLOWGROUPS_PER_WORKER))


def spread(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], workers: int
) -> Iterator[Result]:
    """The results, in the order of the items. `work` gets a batch of them at a time."""
    batches = _batches(len(items), workers)

    def work_on(batch: slice) -> list[Result]:
        return work(items[batch])

    if workers == 1:
        yield from chain.from_iterable(map(work_on, batches))
        return
    with _pool(workers, work_on) as pool:
        yield from chain.from_iterable(pool.map(_run, batches))


@contextmanager
def aside(work: Callable[[], Result], workers: int) -> Iterator[Callable[[], Result]]:
    """Gives what returns the result. The work sees no change that the block makes meanwhile."""
    if workers == 1:
        result = work()
        yield lambda: result
        return
    with _pool(1, work) as pool:
        yield pool.submit(_run).result


def _batches(items: int, workers: int) -> Iterator[slice]:
    """They get smaller towards the end, so that the workers finish together."""
    done, least = 0, _BATCH if workers == 1 else min(8, items // 100 + 1)
    while done < items:
        size = max(least, min(_BATCH, (items - done) // (workers * 4)))
        yield slice(done, done + size)
        done += size


@contextmanager
def _pool(workers: int, work: Callable[..., Any]) -> Iterator[Executor]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _start, (work, os.getpid()))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[..., Any], parent: int) -> None:
    import signal

    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # A worker would wait for ever on the queue of a parent that was killed.
    signal.signal(signal.SIGALRM, lambda *_: os.getppid() == parent or os._exit(1))
    signal.setitimer(signal.ITIMER_REAL, 1, 1)


def _run(*arguments: Any) -> Any:
    return _work(*arguments)
