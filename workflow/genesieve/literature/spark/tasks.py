"""Share out tasks: to Spark's executors, or to this process where Spark would only delay them."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from genesieve.progress import tracked
from genesieve.threads import one_blas_thread

if TYPE_CHECKING:
    from pyspark import SparkContext

Item = TypeVar("Item")
Result = TypeVar("Result")
Context: TypeAlias = "SparkContext | None"

SPARK_START_SECONDS = 10
"""CPU time to start Java, Spark and its Python workers."""


@contextmanager
def context_for(
    seconds: float,
    *,
    threads: int,
    master: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Iterator[Context]:
    """Yield a Spark context for about `seconds` of work on one core.

    Yields None instead if no `master` is named and the work would be over before Spark had started.
    """
    if master is None and seconds < SPARK_START_SECONDS:
        yield None
        return
    from genesieve.literature.spark.context import spark_context  # takes a second to import

    with spark_context(threads=threads, master=master, settings=settings) as context:
        yield context


def map_tasks(
    context: Context, function: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """Return `function` of each item, in order: as Spark tasks, or here if `context` is None."""
    if context is None:
        with one_blas_thread():
            return [function(item) for item in tracked(items, "tasks")]
    return context.parallelize(items, max(len(items), 1)).map(partial(_run, function)).collect()


def _run(function: Callable[[Item], Result], item: Item) -> Result:
    result = function(item)
    # PySpark collects garbage after each task. Walking the imported modules outlasts most tasks.
    gc.collect()
    gc.freeze()
    return result
