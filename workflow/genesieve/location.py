"""Where the Snakefile and the workflow's other files are."""

from pathlib import Path

PACKAGE = Path(__file__).parent

# A wheel carries the workflow inside the package; a checkout has the package inside the workflow.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle" / "Snakefile").exists() else PACKAGE.parents[1]
