"""The ``genesieve`` command: a thin front to Snakemake, for use without a checkout."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from genesieve import __version__
from genesieve.location import ROOT

_TEMPLATES = {
    "config.yaml": ROOT / "config.yaml",
    "profiles/slurm/config.yaml": ROOT / "workflow" / "profiles" / "slurm" / "config.yaml",
}


def main() -> None:
    """Run the command that the command line names."""
    parser = argparse.ArgumentParser(prog="genesieve", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("init", help="write a commented config.yaml and a Slurm profile here")
    commands.add_parser(
        "run",
        add_help=False,
        help="run the workflow on config.yaml, if there is one; all arguments go to Snakemake",
    )
    if sys.argv[1:2] == ["run"]:
        os.execv(sys.executable, snakemake_command(sys.argv[2:]))
    parser.parse_args()
    initialise(Path.cwd())


def initialise(folder: Path) -> None:
    """Copy the default configuration and the Slurm profile, but never over the user's own."""
    for name, template in _TEMPLATES.items():
        if (folder / name).exists():
            print(f"Kept {name}, which already exists.")
            continue
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(template, folder / name)
        print(f"Wrote {name}.")
    print("Put your studies in config.yaml, then: genesieve run --cores all")


def snakemake_command(arguments: list[str]) -> list[str]:
    """Add the Snakefile and, unless another is named, the working directory's config.yaml."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--configfile", "--configfiles", nargs="+")
    known, _ = parser.parse_known_args(arguments)
    own = known.directory / "config.yaml"
    configuration = ["--configfile", str(own)] if own.is_file() and not known.configfile else []
    # --snakefile comes after --configfile, which would otherwise take targets for more files.
    snakefile = ["--snakefile", str(ROOT / "Snakefile")]
    return [sys.executable, "-m", "snakemake", *configuration, *snakefile, *arguments]
