"""Let a long step say how far it is."""

import logging
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TypeVar

Item = TypeVar("Item")

SECONDS_BETWEEN_REPORTS = 30

logger = logging.getLogger(__name__)


def tracked(items: Iterable[Item], what: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, and now and then log how many are done; a job shows that on the terminal."""
    total = len(items) if isinstance(items, Sized) else total
    last_report = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last_report >= SECONDS_BETWEEN_REPORTS:
            logger.info("%s: %s%s", what, f"{done:,}", f" of {total:,}" if total else "")
            last_report = time.monotonic()
