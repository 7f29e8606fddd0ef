#!/usr/bin/python3
"""Times whole runs, from an empty kernel cache and then from a full one. Exits 1 if a time is over its bar.

The bars are for one H200 and 16 cores. The bracket's mesh is made with Gmsh, unless --bracket-mesh names one.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from runs import DECKS, ROOT, make_parser, outcome, settings

BRACKET = ROOT / "benchmarks/bracket"
MOST_COMPILING = 5.0


class Case(NamedTuple):
    deck: Path
    changes: dict[str, object]
    bar: float | None
    variant: str = ""


def cases(bracket_mesh: Path) -> list[Case]:
    native: dict[str, object] = {"mesh.file": str(bracket_mesh)}
    split = {**native, "mesh.simplices": "split", "degree": 2}
    return [
        Case(DECKS / "kershaw-solver.yaml", {}, None),
        Case(DECKS / "elastic-block.yaml", {}, 1.0),
        Case(DECKS / "heat-step.yaml", {}, 2.0),
        Case(DECKS / "linear-elements.yaml", {}, 2.0),
        Case(BRACKET / "bracket.yaml", split, 4.0, ", split, degree 2"),
        Case(BRACKET / "bracket.yaml", native, 2.0, ", native, degree 3"),
        Case(BRACKET / "bracket-modes.yaml", native, 10.0),
        Case(DECKS / "rubber-block.yaml", {}, 4.0),
        Case(DECKS / "wave-cube.yaml", {"output.fields": True}, 2.5),
    ]


def make_bracket(folder: Path) -> Path:
    mesh = folder / "bracket.msh"
    subprocess.run(["gmsh", "-3", "-bin", "-v", "1", BRACKET / "bracket.geo", "-o", mesh], check=True)
    return mesh


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--bracket-mesh", type=Path)
    parser.add_argument("--runs", type=int, default=3, help="from a full cache; the median one is shown")
    arguments = parser.parse_args()

    print("| Deck | Unknowns | Iterations | Set-up | Solve | Output | Whole run | Bar | Compiling, in a first run |")
    print("|---" * 9 + "|")
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for deck, changes, bar, variant in cases((arguments.bracket_mesh or make_bracket(Path(folder))).resolve()):
            os.environ["KILN_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
            first, *later = (outcome(arguments, ["run", deck, *settings(changes)]) for _ in range(1 + arguments.runs))
            run = sorted(later, key=lambda summary: summary["seconds"]["total"])[len(later) // 2]
            seconds = " | ".join(f"{run['seconds'][part]:.2f}" for part in ("setup", "solve", "output", "total"))
            compiling = first["seconds"]["jit"]
            counts = f"{run['dofs']:,} | {run['linear_iterations']}"
            print(f"| `{deck.name}`{variant} | {counts} | {seconds} | {bar or ''} | {compiling:.1f} |", flush=True)
            failed |= (bar is not None and run["seconds"]["total"] > bar) or compiling > MOST_COMPILING
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
