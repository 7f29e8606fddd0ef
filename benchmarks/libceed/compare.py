#!/usr/bin/env python3
"""Runs Kiln and libCEED in turn on the bake-off problems, checks that they agree, and prints their speeds as CSV."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from cases import MESHES, Case, problems_and_degrees

HEADER = "backend,mesh,bp,degree,n,kiln,libceed,ratio,unknowns,kiln_geometry,libceed_backend,libceed_points"
UNKNOWNS = {"cuda": 10e6, "cpu": 2e6}


def kiln_command(kiln: str, case: Case, geometry: str, folder: Path) -> list[str]:
    deck = folder / "deck.yaml"
    deck.write_text(json.dumps(case.deck(geometry)))
    return [kiln, "run", str(deck), "--backend", case.backend, "--output", str(folder / "out")]


def kiln_result(folder: Path, log: str) -> dict[str, Any]:
    summary = json.loads((folder / "out/summary.json").read_text())
    (geometry,) = re.findall(r"^ *geometry +(stored|recomputed)$", log, re.MULTILINE)
    return {**summary, **summary["report"], "geometry": geometry}


def run_kiln(kiln: str, case: Case, geometry: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        log = subprocess.check_output(kiln_command(kiln, case, geometry, Path(folder)), text=True)
        return kiln_result(Path(folder), log)


def run_libceed(client: str, case: Case) -> list[dict[str, Any]]:
    commands = [[client, backend, *case.client_arguments()] for backend in case.peer_backends()]
    return [json.loads(subprocess.check_output(command)) for command in commands]


def compared(case: Case, ours: dict[str, Any], peers: list[dict[str, Any]]) -> tuple[float, str]:
    """Kiln's speed over that of libCEED's fastest backend, and the case's row."""
    best = max(peers, key=lambda peer: peer["gdofs_per_s"])
    speeds = ours["operator_gdofs_per_s"], best["gdofs_per_s"]
    ratio = speeds[0] / speeds[1]
    return ratio, (
        f"{case.backend},{case.mesh},{case.bp},{case.degree},{case.n},{speeds[0]:.4g},{speeds[1]},{ratio:.2f},"
        f"{ours['dofs']},{ours['geometry']},{best['backend']},{best['points']}"
    )


def overall(ratios: list[float]) -> str:
    return f"{len(ratios)} cases: geometric mean {statistics.geometric_mean(ratios):.2f}, lowest {min(ratios):.2f}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kiln")
    parser.add_argument("client", help="client.cpp, built against libCEED")
    parser.add_argument("--backend", choices=UNKNOWNS, default="cuda")
    parser.add_argument("--mesh", choices=MESHES, default="kershaw")
    parser.add_argument("--bps", type=int, nargs="+", help="by default 1 to 6, and on tetrahedra 3 and 4")
    parser.add_argument("--degrees", type=int, nargs="+", help="by default 1 to 8, and on tetrahedra 1 to 4")
    parser.add_argument("--unknowns", type=float, help="by default 10e6 on a GPU and 2e6 on a CPU")
    parser.add_argument("--geometry", choices=["auto", "stored", "recomputed"], default="auto", help="Kiln's")
    args = parser.parse_args()
    bps, degrees = problems_and_degrees(args.mesh)
    args.bps, args.degrees = args.bps or bps, args.degrees or degrees
    if not (set(args.bps) <= set(bps) and set(args.degrees) <= set(degrees)):
        parser.error(f"--mesh {args.mesh} has BP{bps[0]} to BP{bps[-1]}, at degrees {degrees[0]} to {degrees[-1]}")
    return args


def main() -> None:
    args = parse_arguments()
    ratios = []
    print(HEADER)
    for bp in args.bps:
        for degree in args.degrees:
            case = Case(args.backend, args.mesh, bp, degree, args.unknowns or UNKNOWNS[args.backend])
            ours, peers = run_kiln(args.kiln, case, args.geometry), run_libceed(args.client, case)
            if faults := [fault for peer in peers for fault in case.disagreements(ours, peer)]:
                sys.exit("\n".join(faults))
            ratio, row = compared(case, ours, peers)
            ratios.append(ratio)
            print(row, flush=True)
    print(overall(ratios), file=sys.stderr)


if __name__ == "__main__":
    main()
