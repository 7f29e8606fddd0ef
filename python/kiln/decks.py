"""Running decks in this process."""

import csv
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kiln import _core
from kiln.results import ResultFile


@dataclass(frozen=True)
class Run:
    """What a run found. `summary` is its summary.json, and `output` the folder that holds that."""

    summary: dict[str, Any]
    output: Path

    @property
    def report(self) -> dict[str, float]:
        return dict(self.summary["report"])

    @property
    def gradient(self) -> dict[str, dict[str, float]]:
        """By report and then by parameter, as the deck's `gradient` asks."""
        return dict(self.summary.get("gradient", {}))

    def history(self) -> dict[str, NDArray[np.float64]]:
        """Reads the columns of history.csv."""
        with self._file("history.csv").open(newline="", encoding="utf-8") as file:
            _, *rows = csv.reader(file)
        return dict(zip(["time", *self.report], np.array(rows, dtype=np.float64).T, strict=True))

    def result(self) -> ResultFile:
        """Reads the last result file."""
        if "result" not in self.summary:
            raise _core.InputError("This run wrote no result file.")
        return ResultFile(self._file(self.summary["result"]))

    def _file(self, name: str) -> Path:
        if json.loads((self.output / "summary.json").read_bytes()) != self.summary:
            raise _core.InputError(f"A later run has written to {self.output}. Give each run its own `output`.")
        return self.output / name


class ExpectationError(_core.Error):
    """A report has missed its `expect`, or is not finite. `run` has all that the run found."""

    def __init__(self, message: str, run: Run) -> None:
        super().__init__(message)
        self.run = run

    def __reduce__(self) -> tuple[Any, ...]:
        return ExpectationError, (str(self), self.run)


def _as_yaml(value: object) -> str:
    def plain(other: object) -> object:
        if isinstance(other, np.ndarray | np.generic):
            return other.tolist()
        if isinstance(other, os.PathLike):
            return os.fspath(other)
        if isinstance(other, Mapping):
            return dict(other)
        raise TypeError(f"A deck cannot hold a {type(other).__name__}.")

    return json.dumps(value, default=plain, ensure_ascii=False, indent=1 if isinstance(value, Mapping) else None)


def run(
    deck: str | os.PathLike[str] | Mapping[str, Any],
    *,
    set: Mapping[str, Any] | None = None,
    output: str | os.PathLike[str] | None = None,
    backend: str = "auto",
    communicator: Any = None,
    restart: bool | str | os.PathLike[str] = False,
    overwrite: bool = False,
) -> Run:
    """Does what `kiln run` does, and keeps its kernels for the next call. Collective.

    `deck` is a path or a dict, whose own paths are relative to the working folder. `set` maps key paths such as
    "mesh.refine" to values, where None removes a key. `communicator` is mpi4py's; by default all ranks take part.
    """
    is_dict = isinstance(deck, Mapping)
    summary, folder, misses = _core.run(
        file=Path("deck" if isinstance(deck, Mapping) else deck),
        text=_as_yaml(deck) if is_dict else None,
        assignments=[f"{key}={_as_yaml(value)}" for key, value in (set or {}).items()],
        output=Path(output) if output is not None else None,
        backend=backend,
        communicator=communicator,
        restart=None if restart is False else "" if restart is True else os.fspath(restart),
        overwrite=overwrite,
    )
    found = Run(json.loads(summary), folder.absolute())
    if misses:
        raise ExpectationError("\n".join(misses), found)
    return found
