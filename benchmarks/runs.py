"""What the benchmarks that run decks share."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
DECKS = ROOT / "inputs/benchmarks"


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--program", type=lambda text: Path(text).resolve(), default=ROOT / "build/bin/kiln")
    parser.add_argument("--backend", default="auto")
    return parser


def peak_resident_bytes(arguments: argparse.Namespace, command: list[object], ranks: int) -> int:
    """Runs the program, and returns the most memory that any of its processes held."""
    launcher = ["mpirun", "--oversubscribe", "-n", ranks] if ranks > 1 else []
    words = [str(word) for word in [*launcher, arguments.program, *command]]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, words)
    return 1024 * usage.ru_maxrss


def outcome(arguments: argparse.Namespace, command: list[object], ranks: int = 1) -> Any:
    """Runs `kiln run` or `kiln check`, and returns its summary or forecast, with `peak_resident_bytes` added."""
    with tempfile.TemporaryDirectory() as folder:
        peak = peak_resident_bytes(arguments, [*command, "--backend", arguments.backend, "--output", folder], ranks)
        name = "forecast.json" if command[0] == "check" else "summary.json"
        return json.loads((Path(folder) / name).read_text()) | {"peak_resident_bytes": peak}


def settings(changes: Mapping[str, object]) -> list[str]:
    return [word for key, value in changes.items() for word in ("--set", f"{key}={json.dumps(value)}")]
