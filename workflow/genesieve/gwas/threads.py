"""Share tasks among as many threads as numba is allowed."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

import numba

from genesieve.threads import ordered_map

Task = TypeVar("Task")
Result = TypeVar("Result")


def thread_map(function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Map in order, with results that do not depend on the number of threads."""
    with ordered_map(numba.get_num_threads()) as run:
        yield from run(function, tasks)


def thread_each(function: Callable[[Task], None], tasks: Iterable[Task]) -> None:
    """`thread_map` for short tasks without results: each thread fetches its own next one."""
    pending = list(tasks)[::-1]

    def drain() -> None:
        while True:
            try:
                task = pending.pop()
            except IndexError:
                return
            function(task)

    threads = numba.get_num_threads()
    with ordered_map(1):  # for its single-threaded BLAS
        helpers = [_pool(threads - 1).submit(drain) for _ in range(min(threads, len(pending)) - 1)]
        try:
            drain()
        finally:
            pending.clear()
            started = [helper for helper in helpers if not helper.cancel()]
            wait(started)
    for helper in started:
        helper.result()  # raises what it raised


@cache
def _pool(size: int) -> ThreadPoolExecutor:
    """Kept between calls: starting a thread takes as long as some rounds of a small fit."""
    return ThreadPoolExecutor(size)


os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits no threads
