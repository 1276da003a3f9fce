"""Keep a study's folder to what its present inputs and settings made; spare the user's files."""

import json
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from genesieve.runs.checksums import files_in, read_state, state_file, write_state

RESULTS = Path("results")
FAILURE = "FAILED.txt"

# Each output's name, with the files that its job put in it if it is a folder and they are known.
Ledger = dict[str, list[str] | None]


@dataclass(frozen=True)
class StudyFolder:
    """``results/<analysis>/<name>``, with a ledger of the outputs that the workflow put there."""

    analysis: str
    name: str

    @property
    def path(self) -> Path:
        return RESULTS / self.analysis / self.name

    @property
    def outdated(self) -> Path:
        """Where replaced results wait until the study has run to its end."""
        return RESULTS / "outdated" / self.analysis / self.name

    @property
    def failure(self) -> str:
        """Why the last run of the study stopped; empty if it did not."""
        return read_state(self.path / FAILURE).strip()

    def is_known(self) -> bool:
        """Whether the folder is as this working directory's last run left it."""
        return read_state(self._ledger) == read_state(state_file("ledgers", self.path))

    def begin(self, *, planned: Iterable[str], to_make: Iterable[str], is_whole: bool) -> None:
        """Take out the results that this run will replace, and those that no job makes any more.

        `planned` are all of the run's outputs here. Only if the run `is_whole`, and not aimed at a
        few files, does that show which old outputs are no longer wanted.
        """
        ledger, wanted = self._read_ledger(), set(map(self._name_of, planned))
        remade = set(map(self._name_of, to_make))
        if any(not name.startswith("figures/") for name in remade):
            remade |= {"study.html", "provenance.json"}  # they speak for the whole study
        unwanted = ledger.keys() - wanted if is_whole else set()
        for name in sorted(remade | unwanted):
            self._take_out(name, ledger.pop(name, None))
        (self.path / FAILURE).unlink(missing_ok=True)
        self._write_ledger(dict.fromkeys(wanted) | ledger)

    def end(self, failure: str) -> None:
        """Note what the run made, and why it failed if it did."""
        ledger = self._read_ledger()
        for name, files in ledger.items():
            if files is None and (self.path / name).is_dir():
                ledger[name] = list(map(self._name_of, files_in(self.path / name)))
        self._write_ledger(ledger)
        if failure:
            kept = f"\nIts earlier results are in {self.outdated}/." * self.outdated.exists()
            (self.path / FAILURE).write_text(f"{failure}{kept}\n", "utf-8")
        elif (self.path / "study.html").exists() and self.outdated.exists():
            shutil.rmtree(self.outdated)
            _remove_empty(self.outdated.parent, up_to=RESULTS)

    def _take_out(self, name: str, made: list[str] | None) -> None:
        output = self.path / name
        if output.is_dir() and not output.is_symlink():
            if made is not None:
                for foreign in set(map(self._name_of, files_in(output))) - set(made):
                    _move(self.path / foreign, _vacant(self.path / "your_files" / foreign))
            shutil.rmtree(output)  # working data, which can be as large as the input
        elif output.is_file() and output.stat().st_size:
            _move(output, self.outdated / name)
        else:
            output.unlink(missing_ok=True)
        _remove_empty(output.parent, up_to=self.path)

    def _name_of(self, path: str | Path) -> str:
        return str(Path(path).relative_to(self.path))

    @property
    def _ledger(self) -> Path:
        return self.path / ".outputs.json"

    def _read_ledger(self) -> Ledger:
        try:
            outputs = json.loads(read_state(self._ledger))["outputs"]
        except (ValueError, KeyError):
            return {}
        # The folder may have come from anyone, and these names decide what is removed.
        return {
            name: files
            for name, files in outputs.items()
            if not Path(name).is_absolute() and Path(name).parts and ".." not in Path(name).parts
        }

    def _write_ledger(self, outputs: Ledger) -> None:
        text = json.dumps({"run": uuid.uuid4().hex, "outputs": outputs}, indent=1, sort_keys=True)
        write_state(self._ledger, text)
        write_state(state_file("ledgers", self.path), text)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)


def _vacant(path: Path) -> Path:
    while path.exists():
        path = path.with_stem(f"{path.stem}_")
    return path


def _remove_empty(folder: Path, *, up_to: Path) -> None:
    with suppress(OSError):
        while folder != up_to:
            folder.rmdir()
            folder = folder.parent
