"""Threads that cannot change a result.

A threaded BLAS splits its sums differently for each thread count, which moves the last digits. Here
BLAS runs on one thread, and the threads share out tasks whose boundaries are fixed in advance.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController, threadpool_limits

Task = TypeVar("Task")
Result = TypeVar("Result")
OrderedMap = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


def thread_count() -> int:
    """Return the threads that all of genesieve may use.

    The number is numba's, so `NUMBA_NUM_THREADS` and `numba.set_num_threads` set it.
    """
    if numba := sys.modules.get("numba"):  # importing it to ask would take half a second
        return int(numba.get_num_threads())
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return int(os.environ.get("NUMBA_NUM_THREADS", cores or 1))


def limit_threads(threads: int) -> None:
    """Hold this process to `threads`: its own pools, BLAS and Arrow."""
    threadpool_limits(threads)
    if numba := sys.modules.get("numba"):
        numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
    else:
        os.environ["NUMBA_NUM_THREADS"] = str(threads)
    if arrow := sys.modules.get("pyarrow"):
        arrow.set_cpu_count(threads)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Make matrix products give the same bits on any number of cores. Also a decorator."""
    with _blas().limit(limits=1):
        yield


def spans(length: int, size: int) -> list[slice]:
    """Cut ``range(length)`` into consecutive slices of at most ``size``."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


@contextmanager
def ordered_map(n_jobs: int | None = None) -> Iterator[OrderedMap]:
    """Yield a `map` that runs on `n_jobs` threads, by default `thread_count()`."""
    if n_jobs is None:
        n_jobs = thread_count()
    with one_blas_thread():
        if n_jobs == 1:
            yield map
            return
        pool = ThreadPoolExecutor(n_jobs)
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)


def thread_map(function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Yield the results of the tasks, in order."""
    with ordered_map() as run:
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

    threads = thread_count()
    with one_blas_thread():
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
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  # SciPy brings a second BLAS, which the controller must see

    return ThreadpoolController().select(user_api="blas")


@cache
def _pool(size: int) -> ThreadPoolExecutor:
    """Kept between calls: starting a thread takes as long as some rounds of a small fit."""
    return ThreadPoolExecutor(size)


os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits no threads
