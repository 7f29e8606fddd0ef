#!/usr/bin/python3
"""Counts multigrid's iterations on uniform boxes and times it on Kershaw meshes, for the tables of docs/solvers.md."""

import argparse
import itertools
import json
from statistics import median
from typing import Any

from runs import DECKS, make_parser, outcome, peak_resident_bytes, settings


def solve(arguments: argparse.Namespace, ranks: int, changes: dict[str, object]) -> Any:
    """Runs the benchmark's deck with some keys changed, and returns its summary."""
    return outcome(arguments, ["run", DECKS / "kershaw-solver.yaml", *settings({"report": {}, **changes})], ranks)


def uniform(arguments: argparse.Namespace) -> None:
    print("| Degree | " + " | ".join(f"{n}³" for n in arguments.sizes) + " |\n|---|" + "---|" * len(arguments.sizes))
    for degree in arguments.degrees:
        cells = []
        for n in arguments.sizes:
            poisson = {"mesh.box": {"elements": [n] * 3}, "degree": degree, "quadrature": {}, "materials.all.source": 1}
            cells.append(", ".join(str(solve(arguments, r, poisson)["linear_iterations"]) for r in arguments.ranks))
        print(f"| {degree} | {' | '.join(cells)} |", flush=True)


def kershaw(arguments: argparse.Namespace) -> None:
    print("| Case | Iterations | Solve, s | Set-up, s |\n|---|---|---|---|")
    cases = [("mesh.box.kershaw", distortion) for distortion in (1, 0.3, 0.05)]
    for key, value in [*cases, ("solver.smoother", "jacobi"), ("reproducible", True)]:
        # The first run fills the kernel cache.
        summary = [solve(arguments, 1, {key: value}) for _ in range(2)][-1]
        seconds = f"{summary['seconds']['solve']:.3f} | {summary['seconds']['setup']:.2f}"
        print(f"| `{key}: {json.dumps(value)}` | {summary['linear_iterations']} | {seconds} |", flush=True)


def algebraic(arguments: argparse.Namespace) -> None:
    print("| Degree 1 | Unknowns | Iterations | Set-up, s | Solve, s | Peak bytes an unknown |\n" + "|---" * 6 + "|")
    decks = {"Poisson": ("linear-elements", arguments.poisson), "Elasticity": ("elastic-block", arguments.elasticity)}
    for name, (deck, sizes) in decks.items():
        for n in sizes:
            changes = settings({"mesh.box.elements": [n] * 3, "degree": 1, "report": {}})
            _, *runs = (outcome(arguments, ["run", DECKS / f"{deck}.yaml", *changes]) for _ in range(4))
            seconds = " | ".join(f"{median(run['seconds'][part] for run in runs):.2f}" for part in ("setup", "solve"))
            dofs, iterations, peak = (runs[0][key] for key in ("dofs", "linear_iterations", "peak_device_bytes"))
            print(f"| {name}, {n}³ | {dofs:,} | {iterations} | {seconds} | {peak / dofs:,.0f} |", flush=True)


def weak(arguments: argparse.Namespace) -> None:
    """Each rank has a cube of the same size."""
    columns = ["Degree 1", "Reproducible", "Ranks", "Iterations", "Resident MiB", "Arrays, MiB", "Forecast / arrays"]
    print(f"| {' | '.join(columns)} |\n" + "|---" * len(columns) + "|")
    decks = {"Poisson": ("linear-elements", 36), "Elasticity": ("elastic-block", 24)}
    for (name, (deck, n)), reproducible, ranks in itertools.product(decks.items(), (False, True), arguments.ranks):
        cubes = [1, 1, 1]
        for doubling in range(ranks.bit_length() - 1):
            cubes[doubling % 3] *= 2
        box = {"elements": [n * count for count in cubes], "upper": cubes, "kershaw": 0.7}
        changes = settings({"mesh.box": box, "degree": 1, "report": {}, "reproducible": reproducible})
        case = [DECKS / f"{deck}.yaml", *changes, *settings({"solver.preconditioner": "multigrid"})]
        forecast = outcome(arguments, ["check", *case, "--ranks", ranks])["peak_device_bytes"]
        # The first run fills the kernel cache, and the compiler's memory would count.
        run = [outcome(arguments, ["run", *case], ranks) for _ in range(2)][-1]
        resident = run["peak_resident_bytes"] - peak_resident_bytes(arguments, ["info"], ranks)
        arrays = run["peak_device_bytes"]
        figures = (
            f"{run['linear_iterations']} | {resident / 2**20:.0f} | {arrays / 2**20:.0f} | {forecast / arrays:.2f}"
        )
        print(f"| {name}, {n}³ a rank | {'yes' if reproducible else 'no'} | {ranks} | {figures} |", flush=True)


def main() -> None:
    parser = make_parser(__doc__)
    tables = {"uniform": uniform, "kershaw": kershaw, "algebraic": algebraic, "weak": weak}
    parser.add_argument("table", choices=tables)
    parser.add_argument("--degrees", type=int, nargs="+", default=range(2, 9))
    parser.add_argument("--sizes", type=int, nargs="+", default=[4, 32], help="elements along a side")
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 4], help="for the weak table, powers of two")
    parser.add_argument("--poisson", type=int, nargs="+", default=[60], help="the same, for the algebraic table")
    parser.add_argument("--elasticity", type=int, nargs="+", default=[24])
    arguments = parser.parse_args()
    tables[arguments.table](arguments)


if __name__ == "__main__":
    main()
