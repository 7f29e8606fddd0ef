"""What the benchmarks that run decks share."""

import argparse
import json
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


def outcome(arguments: argparse.Namespace, command: list[object], ranks: int = 1) -> Any:
    """Runs `kiln run` or `kiln check`, and returns its summary or forecast."""
    with tempfile.TemporaryDirectory() as folder:
        launcher = ["mpirun", "--oversubscribe", "-n", ranks] if ranks > 1 else []
        words = [*launcher, arguments.program, *command, "--backend", arguments.backend, "--output", folder]
        subprocess.run([str(word) for word in words], check=True, stdout=subprocess.DEVNULL)
        name = "forecast.json" if command[0] == "check" else "summary.json"
        return json.loads((Path(folder) / name).read_text())


def settings(changes: Mapping[str, object]) -> list[str]:
    return [word for key, value in changes.items() for word in ("--set", f"{key}={json.dumps(value)}")]
