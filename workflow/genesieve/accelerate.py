"""The settings of every numba kernel."""

import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache

# One cache per host, since numba's cache is not safe for several machines on a network drive.
if not numba.config.CACHE_DIR:  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = str(  # type: ignore[attr-defined]
        platformdirs.user_cache_path("genesieve") / "numba" / socket.gethostname()
    )


class _Cache(FunctionCache):
    """Compiles again where a full disk or a crash left a damaged file in the cache."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a damaged pickle may raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # the kernel works without being saved
            super().save_overload(sig, data)


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """``numba.njit``, cached on disk and free of the GIL; use bare or with options.

    The cache sees only edits to a kernel's own file, so a kernel calls no kernel of another file.
    """
    if function is None:
        return partial(kernel, **options)
    compiled = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(function)
    compiled._cache = _Cache(function)  # what ``cache=True`` does
    return compiled
