"""Refuse, in one line, a machine for which the dependencies have no wheels.

Runs before anything is installed, on whichever Python the user has.
"""

import platform
import sys

PYTHONS = [(3, 11), (3, 12), (3, 13)]
OLDEST_GLIBC = (2, 28)


def objection(python, system, machine, glibc):
    """Return why genesieve cannot be installed, or None."""
    if python not in PYTHONS:
        found = ".".join(map(str, python))
        return f"Python 3.11, 3.12 or 3.13, not {found}; name one, as in: make PYTHON=python3.12"
    if (system, machine) == ("Darwin", "arm64"):
        return None
    if system != "Linux" or machine not in ("x86_64", "aarch64"):
        return f"Linux on x86-64 or Arm, or macOS on Apple silicon, not {system} on {machine}"
    if not glibc or tuple(map(int, glibc.split(".")[:2])) < OLDEST_GLIBC:
        return f"glibc 2.28 or later, not {glibc or 'another C library'}; use a newer container"
    return None


if __name__ == "__main__":
    needed = objection(
        sys.version_info[:2], platform.system(), platform.machine(), platform.libc_ver()[1]
    )
    sys.exit(needed and f"genesieve needs {needed}")
