#!/usr/bin/python3
"""Compares the last period of vortex-street.yaml with the benchmark. usage: shedding.py HISTORY.csv"""

import sys

import numpy as np

DIAMETER, MEAN_INFLOW = 0.1, 1.0


def main() -> int:
    history = np.genfromtxt(sys.argv[1], delimiter=",", names=True)
    times = history["time"]
    drag, lift = (-history[name] / (MEAN_INFLOW**2 * DIAMETER / 2) for name in ("drag", "lift"))
    rising = np.flatnonzero((lift[:-1] < 0) & (lift[1:] >= 0))[-2:]
    start, end = (np.interp(0, lift[row : row + 2], times[row : row + 2]) for row in rising)
    period = slice(*rising)
    figures = [
        ("greatest drag", drag[period].max(), 3.2274, 0.005),
        ("greatest lift", lift[period].max(), 0.9866, 0.01),
        ("Strouhal number", DIAMETER / MEAN_INFLOW / (end - start), 0.30184, 0.005),
    ]
    for name, value, expected, _ in figures:
        print(f"{name:16} {value:.5f}  expected {expected}, off by {value / expected - 1:+.3%}")
    return int(any(abs(value / expected - 1) > allowed for _, value, expected, allowed in figures))


if __name__ == "__main__":
    sys.exit(main())
