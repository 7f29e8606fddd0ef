"""Runs the program as a user would. KILN_PROGRAM and KILN_MPIEXEC say where it and its launcher are."""

import csv
import json
import os
import subprocess
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "inputs"
PROGRAM = Path(os.environ.get("KILN_PROGRAM", ROOT / "build/bin/kiln")).resolve()
LAUNCHER = os.environ.get("KILN_MPIEXEC", "mpirun")

DEFAULT_ENVIRONMENT = {
    "KILN_CACHE_DIR": str(PROGRAM.parents[1] / "test-cache"),
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    # mpirun otherwise sleeps for seconds after a status other than 0.
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@dataclass(frozen=True)
class Outcome:
    stdout: str
    stderr: str
    output: Path | None = None  # The output folder, for commands that took a deck.
    status: int = 0

    @property
    def text(self) -> str:
        return self.stdout + self.stderr

    @property
    def summary(self) -> dict[str, Any]:
        return json.loads((self.output / "summary.json").read_text())

    @property
    def report(self) -> dict[str, float]:
        return self.summary["report"]

    @property
    def history(self) -> list[dict[str, str]]:
        return read_csv(self.output / "history.csv")


@dataclass(frozen=True)
class Kiln:
    """The program, in a working folder of the test's own."""

    folder: Path
    backend: str = "cpu"
    program: Path = PROGRAM
    test_device: bool = True  # Whether the CPU backend is the test device, unless KILN_TEST_DEVICE is already set.

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def start(self, *arguments, ranks=1, env=None, **options) -> subprocess.Popen:
        """Starts `kiln ARGUMENTS`, under mpirun if there are several ranks."""
        launcher = [LAUNCHER, "-n", str(ranks)] if ranks > 1 else []
        defaults = {**DEFAULT_ENVIRONMENT, "KILN_TEST_DEVICE": str(int(self.test_device))}
        return subprocess.Popen(
            [*launcher, self.program, *map(str, arguments)],
            cwd=self.folder,
            env={**defaults, **os.environ, **{name: str(value) for name, value in (env or {}).items()}},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            **options,
        )

    def __call__(self, *arguments, status=0, timeout=600, **options) -> Outcome:
        """Runs `kiln ARGUMENTS`, and fails the test on another exit status or a hang."""
        return finish(self.start(*arguments, **options), status, timeout)

    def run(self, deck: str | Path, *arguments, command="run", set=None, output="out", **options) -> Outcome:
        """Runs a deck, given as a path or as text, on this backend. `set` maps keys to the values of --set."""
        path = deck if isinstance(deck, Path) else self.write("deck.yaml", deck)
        settings = [word for key, value in (set or {}).items() for word in ("--set", f"{key}={value}")]
        outcome = self(command, path, "--backend", self.backend, "--output", output, *settings, *arguments, **options)
        return replace(outcome, output=self.folder / output)


def wait_for(condition, process: subprocess.Popen) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.0002)


def finish(process: subprocess.Popen, status: int | None = 0, timeout: float = 600) -> Outcome:
    """With no `status`, any will do."""
    try:
        outcome = Outcome(*process.communicate(timeout=timeout), status=process.returncode)
    except subprocess.TimeoutExpired:
        process.terminate()  # mpirun passes this on to its ranks.
        try:
            process.wait(timeout=10)
        finally:
            process.kill()
        raise
    assert status in (None, process.returncode), f"{process.args} exited with {process.returncode}:\n{outcome.text}"
    return outcome
