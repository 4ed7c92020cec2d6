"""Shares a task's work among its threads, and lends the idle ones to those that still have work."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import contextmanager
from itertools import chain
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Threads:
    """No more than `count` are at work at once. How many are never changes a result."""

    def __init__(self, count: int = 1) -> None:
        self.count, self._idle = count, threading.Semaphore(count)

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Counts the calling thread as one of them."""
        with self._idle:
            yield

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Only work that releases the GIL gains by this."""
        helpers = sum(self._idle.acquire(blocking=False) for _ in range(min(self.count, len(items)) - 1))
        if not helpers:
            return list(map(work, items))
        waiting, results = iter(range(len(items))), dict[int, Result]()

        # A future for each item would cost more in waking threads than they gain.
        def take_turns() -> None:
            for place in waiting:
                results[place] = work(items[place])

        try:
            with ThreadPoolExecutor(helpers) as pool:
                helping = [pool.submit(take_turns) for _ in range(helpers)]
                take_turns()
            for helper in helping:
                helper.result()
        finally:
            self._idle.release(helpers)
        return [results[place] for place in range(len(items))]


ONE_THREAD = Threads()


def in_threads(
    work: Callable[[Item], Iterable[Result]], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    """Yields the results in no fixed order. An item is only taken when a thread is free for it."""
    if workers == 1:
        for item in items:
            yield from work(item)
        return
    with ThreadPoolExecutor(workers) as pool:
        running: set[Future[list[Result]]] = set()
        for item in items:
            done: set[Future[list[Result]]] = set()
            if len(running) == workers:
                done, running = wait(running, return_when=FIRST_COMPLETED)
            results = [future.result() for future in done]
            running.add(pool.submit(lambda item: list(work(item)), item))
            yield from chain.from_iterable(results)
        for future in as_completed(running):
            yield from future.result()
