"""Share tasks among as many threads as numba is allowed."""

from collections.abc import Callable, Iterable, Iterator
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

    def drain(_: int = 0) -> None:
        while True:
            try:
                task = pending.pop()
            except IndexError:
                return
            function(task)

    with ordered_map(threads := numba.get_num_threads()) as run:
        helpers = run(drain, range(min(threads, len(pending)) - 1))
        try:
            drain()
        finally:
            pending.clear()
        list(helpers)  # raises what they raised
