#!/usr/bin/python3
"""Measures, models and checks weak scaling, for the tables of docs/scaling.md."""

import argparse
import csv
import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from runs import ROOT, make_parser, settings
from scaling_model import MICROSECOND, WORKLOADS, Network, OneGpu, halo_way, terms_of

GPU_COUNTS = [8, 64, 512, 4096]
# The first is for the cost of a halo's launches.
SIZES = [7e4, 2.75e6, 1e7]

Times = dict[str, dict[int, OneGpu]]  # By workload and unknowns.


def cases_of(study: Path) -> list[dict[str, Any]]:
    cases = json.loads(study.read_text())["cases"]
    return [case for case in cases if case["status"] == "ok"]


def seconds_of(case: dict[str, Any]) -> float:
    """For an iteration or a step."""
    if "cg_gdofs_per_s" in case:
        return float(case["dofs"] / case["cg_gdofs_per_s"] / 1e9)
    return float(case["solve_seconds"] / (case["steps"] or case["linear_iterations"]))


def measure(arguments: argparse.Namespace) -> None:
    """Writes the file of times from one GPU."""
    sweep = settings({"sweep": {"nodes_per_rank": arguments.sizes, "transport": ["auto", "loopback"]}})
    rows = [["workload", "unknowns", "elements", "alone", "looped", "device"]]
    for name in WORKLOADS:
        with tempfile.TemporaryDirectory() as folder:
            deck = ROOT / f"inputs/studies/scaling/{name}.yaml"
            options = ["--backend", arguments.backend, "--repeat", str(arguments.repeat), "--output", folder]
            subprocess.run([arguments.program, "study", deck, *sweep, *options], stdout=sys.stderr, check=True)
            cases = cases_of(Path(folder) / "study.json")
            device = json.loads((Path(folder) / "study.json").read_text())["machine"]["device"]
        for alone, looped in zip(cases[::2], cases[1::2], strict=True):
            seconds = [f"{seconds_of(case):.4g}" for case in (alone, looped)]
            rows.append([name, alone["dofs"], alone["elements"], *seconds, device])
    with arguments.times.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def read_times(path: Path) -> Times:
    times: Times = {name: {} for name in WORKLOADS}
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            one = OneGpu(*(float(row[key]) for key in ("elements", "alone", "looped")))
            times[row["workload"]][int(row["unknowns"])] = one
    return times


def table(columns: list[str], rows: list[list[str]]) -> None:
    print(*(f"| {' | '.join(row)} |" for row in [columns, ["---"] * len(columns), *rows]), "", sep="\n")


def in_microseconds(seconds: float, alone: float | None = None) -> str:
    return f"{seconds / MICROSECOND:,.0f} µs" + (f", {alone / seconds:.0%}" if alone else "")


def terms(times: Times, network: Network, name: str, unknowns: int, gpus: int) -> dict[str, float]:
    way = halo_way(times["multigrid"][min(times["multigrid"])])
    return terms_of(name, times[name][unknowns], way, network, gpus)


def model(times: Times, network: Network) -> None:
    rows = []
    for name, by_size in times.items():
        for unknowns, one in sorted(by_size.items())[1:]:
            totals = [one.looped, *(sum(terms(times, network, name, unknowns, gpus).values()) for gpus in GPU_COUNTS)]
            cells = [in_microseconds(total, one.alone) for total in totals]
            rows.append([name, f"{unknowns:,}", in_microseconds(one.alone), *cells])
    table(["Deck", "Unknowns a GPU", "No halo", "Loopback", *(f"{gpus:,} GPUs" for gpus in GPU_COUNTS)], rows)
    largest = terms(times, network, "multigrid", max(times["multigrid"]), GPU_COUNTS[-1])
    table(["Term", "Time"], [[term, in_microseconds(seconds)] for term, seconds in largest.items()])


def compare(times: Times, network: Network, studies: list[Path]) -> None:
    """Each case stands beside the model for the measured size that is nearest to its own."""
    names = {"bakeoff": "cg", "heat": "multigrid", "wave": "wave"}
    rows = []
    for study in studies:
        name = names[re.findall(r"^app: (\w+)", json.loads(study.read_text())["deck"], re.MULTILINE)[0]]
        for case in cases_of(study):
            gpus, share = case["ranks"], case["dofs"] / case["ranks"]
            _, nearest = min((abs(math.log(share / unknowns)), unknowns) for unknowns in times[name])
            alone = times[name][nearest].alone
            modelled = sum(terms(times, network, name, nearest, gpus).values()) if gpus > 1 else alone
            ratio = seconds_of(case) / share / (modelled / nearest)
            seconds = [in_microseconds(seconds_of(case)), in_microseconds(modelled * share / nearest)]
            rows.append([name, f"{gpus:,}", f"{share:,.0f}", *seconds, f"{ratio:.2f}"])
    table(["Deck", "Ranks", "Unknowns a rank", "Measured", "Model", "Ratio"], rows)


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("command", choices=["measure", "model", "compare"])
    parser.add_argument("studies", type=Path, nargs="*", help="to compare: the study.json of each deck")
    parser.add_argument("--times", type=Path, default=Path(__file__).with_suffix(".csv"), help="those on one GPU")
    parser.add_argument(
        "--sizes", type=float, nargs="+", default=SIZES, help="to measure: unknowns, from a tiny mesh up"
    )
    parser.add_argument("--repeat", type=int, default=5)
    parser.add_argument("--gpus-in-node", type=int, default=Network.gpus_in_node)
    parser.add_argument("--latencies", type=float, nargs=2, default=[5, 14], help="µs, of a short and a long message")
    parser.add_argument("--bandwidth", type=float, default=Network.bandwidth / 1e9, help="GB/s for each GPU")
    arguments = parser.parse_intermixed_args()
    short, long = (latency * MICROSECOND for latency in arguments.latencies)
    network = Network(arguments.gpus_in_node, short, long, 1e9 * arguments.bandwidth)
    if arguments.command == "compare":
        compare(read_times(arguments.times), network, arguments.studies)
        return
    if arguments.command == "measure":
        measure(arguments)
    model(read_times(arguments.times), network)


if __name__ == "__main__":
    main()
