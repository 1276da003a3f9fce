"""Thread-level parallelism whose results do not depend on the number of threads."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numba
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the controller looks for it)
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_map(function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Map in order over as many threads as numba is allowed, each with single-threaded BLAS.

    A threaded BLAS would split its sums by thread count, and so change the last digits.
    """
    threads = numba.get_num_threads()
    with _blas().limit(limits=1):
        if threads == 1:
            yield from map(function, tasks)
        else:
            with ThreadPoolExecutor(threads) as pool:
                yield from pool.map(function, tasks)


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

    with _blas().limit(limits=1), ThreadPoolExecutor(threads := numba.get_num_threads()) as pool:
        helpers = [pool.submit(drain) for _ in range(min(threads, len(pending)) - 1)]
        try:
            drain()
        finally:
            pending.clear()
        for helper in helpers:
            helper.result()


def spans(length: int, size: int) -> list[slice]:
    """Cut ``range(length)`` into consecutive slices of at most ``size``."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
