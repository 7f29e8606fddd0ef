#!/usr/bin/python3
"""Models CG on many GPUs, from a bake-off study on one. Prints a Markdown table. See docs/cluster.md."""

import argparse
import json
import math
from pathlib import Path

GPU_COUNTS = [8, 64, 512, 4096]


def communication(unknowns: float, gpus: int, latency: float, bandwidth: float) -> float:
    """Seconds in an iteration, for a cube of so many unknowns on each GPU."""
    halo = 7 * latency + 3 * math.pow(unknowns, 2 / 3) * 8 / bandwidth
    global_sum = 2 * math.log2(gpus) * latency
    return 2 * halo + 2 * global_sum


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path, help="the study.json of inputs/studies/bakeoff.yaml")
    parser.add_argument("--problem", default="bp5")
    parser.add_argument("--degree", type=int, default=7)
    parser.add_argument("--latency", type=float, default=3e-6, help="seconds a message")
    parser.add_argument("--bandwidth", type=float, default=12.5e9, help="bytes a second for each GPU")
    options = parser.parse_args()

    wanted = {"status": "ok", "ranks": 1, "problem": options.problem, "degree": options.degree}
    cases = [row for row in json.loads(options.study.read_text())["cases"] if wanted.items() <= row.items()]
    if not cases:
        parser.error(f"the study has no case with {wanted}")

    print("| Unknowns a GPU | 1 GPU, measured |", *(f"{gpus:,} GPUs |" for gpus in GPU_COUNTS))
    print("|---" * (2 + len(GPU_COUNTS)) + "|")
    for row in cases:
        size, alone = row["dofs"], row["dofs"] / row["cg_gdofs_per_s"] / 1e9
        times = [alone + communication(size, gpus, options.latency, options.bandwidth) for gpus in GPU_COUNTS]
        print(f"| {size:,} | {1e6 * alone:.0f} µs |", *(f"{1e6 * t:.0f} µs, {alone / t:.0%} |" for t in times))


if __name__ == "__main__":
    main()
