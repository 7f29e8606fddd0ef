#!/usr/bin/python3
"""Draws the dissipation of taylor-green.yaml beside the reference. usage: dissipation.py HISTORY.csv PICTURE.png"""

import sys

import numpy as np
from matplotlib.figure import Figure

VISCOSITY = 1 / 1600
# At t = 0, 1, 2 and so on, from the High-Order CFD Workshop's 512^3 spectral simulation.
REFERENCE = [
    0.000469,
    0.000519,
    0.000708,
    0.001127,
    0.002066,
    0.004127,
    0.005531,
    0.007365,
    0.010373,
    0.012855,
    0.011272,
    0.010098,
    0.008361,
    0.006336,
    0.005424,
    0.004332,
    0.003622,
    0.003228,
    0.002749,
    0.002249,
]


def main() -> None:
    history = np.genfromtxt(sys.argv[1], delimiter=",", names=True)
    times = history["time"]
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot(xlabel="time", ylabel="dissipation")
    axes.plot(
        times, -np.gradient(history["energy"], times, edge_order=2), color="#f59e0b", label="Kiln: loss of energy"
    )
    axes.plot(times, 2 * VISCOSITY * history["enstrophy"], color="#c2410c", label="Kiln: from the enstrophy")
    shown = REFERENCE[: int(times[-1]) + 1]
    axes.plot(shown, "o", color="#475569", markersize=4, label="High-Order CFD Workshop, 512³ spectral")
    axes.legend(loc="upper right", fontsize=8)
    axes.grid(alpha=0.3)
    figure.savefig(sys.argv[2], dpi=100)


if __name__ == "__main__":
    main()
