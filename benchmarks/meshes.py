#!/usr/bin/python3
"""Measures the time and memory of making meshes and numbering their nodes, and prints the table of docs/meshes.md."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import shuffled_box

ROOT = Path(__file__).resolve().parents[1]


def row(program: Path, title: str, source: tuple[str, object], degree: int, ranks: int = 1, refine: int = 0) -> None:
    command = ["mpirun", "--oversubscribe", "-n", ranks, program, *source, degree, refine]
    # The faster of two runs: a virtual machine can take seconds to hand out memory that it has not used lately.
    runs = [json.loads(subprocess.check_output([str(word) for word in command])) for _ in range(2)]
    found = min(runs, key=lambda run: run["seconds"])
    figures = f"{found['seconds']:.2f} | {found['cpu_seconds']:.2f} | {found['peak_mib']}"
    print(f"| {title} | {found['elements']:,} | {degree} | {ranks} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/bench_mesh")
    program = parser.parse_args().program
    print("| Mesh | Elements | Degree | Ranks | Seconds | CPU seconds | Peak MiB |\n|---|---|---|---|---|---|---|")
    row(program, "Box", ("box", 216), 1)
    row(program, "Box", ("box", 54), 4)
    row(program, "Box with a map", ("curved", 54), 4)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "shuffled.msh"
        for n in (46, 100):
            shuffled_box.write(path, n)
            for ranks in (1, 2):
                row(program, "Shuffled binary file", ("file", path), 2, ranks)
    for ranks in (1, 2, 4, 8):
        row(program, "`pipe.msh` refined 5 times", ("file", ROOT / "inputs/meshes/pipe.msh"), 2, ranks, refine=5)


if __name__ == "__main__":
    main()
