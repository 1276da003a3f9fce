"""The ``genesieve`` command: a thin front to Snakemake, for use without a checkout."""

import argparse
import os
import re
import shutil
import sys
from pathlib import Path

from genesieve import __version__
from genesieve.errors import FAILURE_PREFIX, InputError
from genesieve.location import ROOT
from genesieve.runs.configuration import load_yaml

# With these, the user wants to read what Snakemake itself has to say.
_PLAIN_OUTPUT = re.compile(
    r"-[a-zA-Z]*[npqhSD][a-zA-Z]*$|--(dry|verbose|debug|quiet|print|logger|list|lint|report|summary"
    r"|detailed-summary|dag|rulegraph|filegraph|unlock|help|version|cleanup|delete|archive)"
)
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
        try:
            os.execv(sys.executable, snakemake_command(sys.argv[2:]))
        except InputError as error:
            sys.exit(f"{FAILURE_PREFIX}{error}")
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
    print("Put your studies in config.yaml, then: genesieve run")


def snakemake_command(arguments: list[str]) -> list[str]:
    """Return Snakemake's command, with the Snakefile, a quiet terminal and a configuration.

    The configuration is the working directory's config.yaml, unless another is named. All cores
    are used, unless a number or a cluster is named.
    """
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--configfile", "--configfiles", nargs="+", type=Path, default=[])
    parser.add_argument("--cores", "-c", "--jobs", "-j", "--profile", "--executor", "-e", nargs="*")
    known, _ = parser.parse_known_args(arguments)
    for path in known.configfile[1:]:
        if path.suffix not in (".yaml", ".yml", ".json"):
            raise InputError(
                f"{path} is taken for a configuration; put targets before --configfile"
            )
    own = known.directory / "config.yaml"
    uses_own = own.is_file() and not known.configfile
    for path in [own] if uses_own else known.configfile:
        load_yaml(path)  # Snakemake would answer a file that it cannot read with a traceback
    options = ["--configfile", str(own)] if uses_own else []
    if known.cores is None and "SNAKEMAKE_PROFILE" not in os.environ:
        options += ["--cores", "all"]
    if not any(map(_PLAIN_OUTPUT.match, arguments)):
        options += ["--logger", "genesieve"]
    # --snakefile comes last, since the options before it would take targets for more values.
    options += ["--snakefile", str(ROOT / "Snakefile")]
    return [sys.executable, "-m", "snakemake", *options, *arguments]
