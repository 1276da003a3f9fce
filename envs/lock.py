"""Lock the dependencies of pyproject.toml, and write the conda environment from that lock."""

import subprocess
import sys
from pathlib import Path

import yaml

ENVS = Path(__file__).parent
PYTHON = "3.11"


def compile_requirements(*options: str) -> list[str]:
    """Return pinned requirements for every platform, without download addresses."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--universal"]
    command += ["--python-version", PYTHON, "--no-header", "--no-annotate", *options]
    return subprocess.check_output(command, cwd=ENVS.parent, text=True).splitlines()


def main() -> None:
    lock = str(ENVS / "requirements.txt")
    compile_requirements("--extra", "dev", "--output-file", lock)
    pins = compile_requirements("--constraints", lock)
    environment = {
        "channels": ["conda-forge"],
        "dependencies": [f"python={PYTHON}", "pip", {"pip": pins}],
    }
    text = yaml.safe_dump(environment, width=500)
    (ENVS / "genesieve.yaml").write_text(f"# Written by `make lock` from requirements.txt.\n{text}")


if __name__ == "__main__":
    main()
