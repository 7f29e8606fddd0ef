#!/usr/bin/env python3
"""Runs Kiln and libCEED in turn on the bake-off problems, checks that they agree, and prints their speeds as CSV."""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

BUMP = "0.05 * sin(2*pi*x) * sin(2*pi*y) * sin(2*pi*z)"
PEER_BACKENDS = {"cuda": ["/gpu/cuda/gen"], "cpu": ["/cpu/self/xsmm/blocked", "/cpu/self/avx/blocked"]}


def run_kiln(args: argparse.Namespace, bp: int, degree: int, n: int) -> Any:
    mesh: dict[str, Any] = {"box": {"elements": [n] * 3}}
    if args.mesh == "kershaw":
        mesh["box"]["kershaw"] = 0.3
    else:
        mesh["map"] = [f"x + {BUMP}", f"y - {BUMP}", f"z + 0.5 * {BUMP}"]
    deck = {"app": "bakeoff", "problem": f"bp{bp}", "mesh": mesh, "degree": degree, "geometry": args.geometry}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "deck.yaml")
        path.write_text(json.dumps(deck))
        command = [args.kiln, "run", path, "--backend", args.backend, "--output", f"{folder}/out"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads(Path(folder, "out/summary.json").read_text())["report"]


def run_libceed(args: argparse.Namespace, bp: int, degree: int, n: int) -> Any:
    case = [str(bp), str(degree), str(n), args.mesh, "20" if args.backend == "cuda" else "2"]
    runs = [json.loads(subprocess.check_output([args.client, peer, *case])) for peer in PEER_BACKENDS[args.backend]]
    return max(runs, key=lambda run: run["gdofs_per_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kiln")
    parser.add_argument("client", help="client.cpp, built against libCEED")
    parser.add_argument("--backend", choices=PEER_BACKENDS, default="cuda")
    parser.add_argument("--bps", type=int, nargs="+", default=range(1, 7))
    parser.add_argument("--degrees", type=int, nargs="+", default=range(1, 9))
    parser.add_argument("--mesh", choices=["kershaw", "curved"], default="kershaw")
    parser.add_argument("--geometry", choices=["auto", "stored", "recomputed"], default="auto")
    args = parser.parse_args()
    ratios = []
    print("backend,mesh,bp,degree,n,kiln,libceed")
    for bp in args.bps:
        for degree in args.degrees:
            nodes = (10e6 if args.backend == "cuda" else 2e6) / (1 if bp % 2 else 3)
            n = 6 * max(1, round((nodes ** (1 / 3) - 1) / degree / 6))
            ours, theirs = run_kiln(args, bp, degree, n), run_libceed(args, bp, degree, n)
            if not math.isclose(ours["energy"], theirs["energy"], rel_tol=1e-10):
                sys.exit(f"BP{bp}, degree {degree}: energy {ours['energy']} against libCEED's {theirs['energy']}")
            speeds = ours["operator_gdofs_per_s"], theirs["gdofs_per_s"]
            ratios.append(speeds[0] / speeds[1])
            print(f"{args.backend},{args.mesh},{bp},{degree},{n},{speeds[0]:.4g},{speeds[1]}", flush=True)
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, lowest {min(ratios):.2f}", file=sys.stderr)


if __name__ == "__main__":
    main()
