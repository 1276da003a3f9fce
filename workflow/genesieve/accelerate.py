"""The settings of every numba kernel."""

import socket
from collections.abc import Callable
from typing import Any

import numba
import platformdirs

# One cache per host, since numba's cache is not safe for several machines on a network drive.
if not numba.config.CACHE_DIR:  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = str(  # type: ignore[attr-defined]
        platformdirs.user_cache_path("genesieve") / "numba" / socket.gethostname()
    )


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """``numba.njit``, cached on disk and free of the GIL; use bare or with options.

    The cache sees only edits to a kernel's own file, so a kernel calls no kernel of another file.
    """
    decorator = numba.njit(**{"cache": True, "nogil": True, "error_model": "numpy", **options})
    return decorator if function is None else decorator(function)
