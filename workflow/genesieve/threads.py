"""Threads that cannot change a result.

A threaded BLAS splits its sums differently for each thread count, which moves the last digits. Here
BLAS runs on one thread, and the threads share out tasks whose boundaries are fixed in advance.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import scipy.linalg  # noqa: F401  # SciPy brings a second BLAS, which the controller must see
from threadpoolctl import ThreadpoolController

OrderedMap = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


def spans(length: int, size: int) -> list[slice]:
    """Cut ``range(length)`` into consecutive slices of at most ``size``."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def ordered_map(n_jobs: int | None = None) -> Iterator[OrderedMap]:
    """Yield a `map` that runs on `n_jobs` threads; None means as many as BLAS was allowed."""
    if n_jobs is None:
        n_jobs = min((library["num_threads"] for library in _blas().info()), default=1)
    with _blas().limit(limits=1):
        if n_jobs == 1:
            yield map
            return
        pool = ThreadPoolExecutor(n_jobs)
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)
