"""Where the Snakefile and the workflow's other files are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries the workflow inside the package; a checkout has the package inside the workflow.
ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle" / "Snakefile").exists() else _PACKAGE.parents[1]
