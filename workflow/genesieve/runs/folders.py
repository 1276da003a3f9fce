"""Keep a study's folder to what its present inputs and settings made; spare the user's files."""

import json
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from genesieve.runs.checksums import read_state, state_file, write_state

RESULTS = Path("results")
FAILURE = "FAILED.txt"
MAX_KEPT_BYTES = 2**30  # a larger outdated file is working data, of which two may not fit the disk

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
                ledger[name] = self._files_of(name)
        self._write_ledger(ledger)
        if failure:
            kept = f"\nIts earlier results are in {self.outdated}/." * self._moved.exists()
            (self.path / FAILURE).write_text(f"{failure}{kept}\n", "utf-8")
        elif (self.path / "study.html").exists() and self._moved.exists():
            for name in filter(
                _is_inside, [*read_state(self._moved).splitlines(), self._moved.name]
            ):
                (self.outdated / name).unlink(missing_ok=True)
                _remove_empty((self.outdated / name).parent, up_to=RESULTS)

    def _take_out(self, name: str, made: list[str] | None) -> None:
        """Move an output to `outdated`. In a folder, files that were not `made` are the user's."""
        output, files = self.path / name, self._files_of(name)
        for foreign in set(files) - set(files if made is None else made):
            _move(self.path / foreign, _vacant(self.path / "your_files" / foreign))
        for file in self._files_of(name):
            if 0 < (self.path / file).lstat().st_size <= MAX_KEPT_BYTES:
                _move(self.path / file, self.outdated / file)
                with self._moved.open("a", encoding="utf-8") as moved:
                    print(file, file=moved)
        if output.is_dir() and not output.is_symlink():
            shutil.rmtree(output)
        output.unlink(missing_ok=True)
        _remove_empty(output.parent, up_to=self.path)

    def _files_of(self, name: str) -> list[str]:
        output = self.path / name
        found = output.rglob("*") if output.is_dir() and not output.is_symlink() else [output]
        return sorted(self._name_of(path) for path in found if path.is_symlink() or path.is_file())

    @property
    def _moved(self) -> Path:
        return self.outdated / ".moved"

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
        return {name: files for name, files in outputs.items() if _is_inside(name)}

    def _write_ledger(self, outputs: Ledger) -> None:
        text = json.dumps({"run": uuid.uuid4().hex, "outputs": outputs}, indent=1, sort_keys=True)
        write_state(self._ledger, text)
        write_state(state_file("ledgers", self.path), text)


def _is_inside(name: str) -> bool:
    """A folder of results may have come from anyone, and the names in it decide what is removed."""
    return bool(Path(name).parts) and not Path(name).is_absolute() and ".." not in Path(name).parts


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
