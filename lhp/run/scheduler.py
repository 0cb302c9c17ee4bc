"""Runs the nodes of any graph, each the moment that its own parents have succeeded."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Collection, Generator, Mapping
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Thread
from typing import Generic, Literal, TypeVar

from lhp.graph.order import reachable, reversed_edges

Result = TypeVar("Result")


@dataclass(frozen=True)
class Event(Generic[Result]):
    name: str
    status: Literal["running", "succeeded", "failed", "skipped"]
    seconds: float = 0
    result: Result | None = None
    error: BaseException | None = None
    cause: str = ""
    """The node whose failure skipped this one."""


def schedule(
    parents: Mapping[str, Collection[str]], work: Callable[[str], Result], workers: int
) -> Generator[Event[Result]]:
    """The caller's thread owns all the state, so there are no locks."""
    children = reversed_edges(parents)
    waiting = {name: len(own) for name, own in parents.items()}
    ready = deque(name for name, count in waiting.items() if not count)
    ended: SimpleQueue[Event[Result]] = SimpleQueue()
    running = 0

    def attempt(name: str) -> None:
        start = time.monotonic()
        try:
            result = work(name)
        except BaseException as error:
            ended.put(Event(name, "failed", time.monotonic() - start, error=error))
        else:
            ended.put(Event(name, "succeeded", time.monotonic() - start, result))

    while ready or running:
        while ready and running < workers:
            name, running = ready.popleft(), running + 1
            yield Event(name, "running")
            # A pool would keep an interrupted process alive until users' code returns.
            Thread(target=attempt, args=(name,), daemon=True).start()
        event, running = ended.get(), running - 1
        yield event
        if event.status == "succeeded":
            for child in filter(waiting.__contains__, children[event.name]):
                waiting[child] -= 1
                if not waiting[child]:
                    ready.append(child)
        else:
            for name in sorted(reachable(children, children[event.name]) & waiting.keys()):
                del waiting[name]
                children[name] = []
                yield Event(name, "skipped", cause=event.name)
