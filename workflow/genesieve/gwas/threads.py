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


def spans(length: int, size: int) -> list[slice]:
    """Cut ``range(length)`` into consecutive slices of at most ``size``."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
