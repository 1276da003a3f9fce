"""What all benchmarks share: the clock, and the page that each one writes."""

import os
import platform
import re
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import psutil
from tabulate import tabulate
from threadpoolctl import threadpool_info

from tests.runs import ROOT

PAGES = ROOT / "docs" / "benchmarks"


@dataclass(frozen=True)
class Measurement:
    """One row of a page. ``met`` is computed from the figures, and None without a target."""

    what: str
    ours: str
    peer: str = ""
    ratio: float | None = None
    target: str = ""
    met: bool | None = None


def best_time(function, repeats=3):
    """Return the shortest wall time in seconds, and the function's last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def publish(name, title, measurements, *, method, versions=None, tables=None):
    """Print docs/benchmarks/<name>.md and write it.

    ``method`` is a paragraph, ``versions`` maps peers to versions, and ``tables`` maps further
    headings to data frames.
    """
    rows = [
        {
            "What": row.what,
            "genesieve": row.ours,
            "Compared with": row.peer,
            "Ratio": "" if row.ratio is None else f"{row.ratio:,.1f}x",
            "Target": row.target,
            "Met": "" if row.met is None else "yes" if row.met else "**no**",
        }
        for row in measurements
    ]
    used = [key for key in rows[0] if any(row[key] for row in rows)]
    body = [[row[key] for key in used] for row in rows]
    parts = [f"# {title}", tabulate(body, used, "github", disable_numparse=True)]
    for heading, frame in (tables or {}).items():
        parts += [f"## {heading}", frame.to_markdown(index=False, floatfmt=".4g")]
    software = {"Python": platform.python_version(), "NumPy": version("numpy"), **(versions or {})}
    parts += [
        "## Method",
        method.strip(),
        f"Written by `python -m tests.benchmarks.{name}` on {_hardware()}; "
        + ", ".join(f"{program} {release}" for program, release in software.items())
        + ".",
    ]
    page = "\n\n".join(parts) + "\n"
    print(page)
    (PAGES / f"{name}.md").write_text(page)


def _hardware():
    processors = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", processors.read_text() if processors.exists() else "")
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB"
        + "".join(f", OpenBLAS kernel {kernel}" for kernel in sorted(kernels))
    )
