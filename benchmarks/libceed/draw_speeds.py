#!/usr/bin/env python3
"""Draws compare.py's GPU figures. usage: draw_speeds.py SPEEDS.csv PICTURE.png"""

import csv
import sys
from pathlib import Path

import matplotlib.pyplot as plt

CURVES = [
    ("Kiln, Kershaw mesh", "kershaw", "kiln", "o-", "#c2410c"),
    ("Kiln, curved mesh", "curved", "kiln", "s--", "#f59e0b"),
    ("libCEED, Kershaw mesh", "kershaw", "libceed", "^-", "#475569"),
]


def main() -> None:
    with Path(sys.argv[1]).open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["backend"] == "cuda"]
    figure, panels = plt.subplots(2, 3, figsize=(9, 5), sharex=True, layout="constrained")
    for bp, panel in enumerate(panels.T.flat, start=1):
        for label, mesh, code, style, colour in CURVES:
            cases = [row for row in rows if row["bp"] == str(bp) and row["mesh"] == mesh]
            degrees, speeds = [int(row["degree"]) for row in cases], [float(row[code]) for row in cases]
            panel.plot(degrees, speeds, style, color=colour, label=label, markersize=4)
        panel.set(title=f"BP{bp}", ylim=(0, None), xticks=range(1, 9))
        panel.grid(alpha=0.3)
    panels[0, 0].set_ylim(top=1.3 * panels[0, 0].get_ylim()[1])
    panels[0, 0].legend(fontsize=8, loc="upper left")
    figure.supxlabel("degree")
    figure.supylabel("GDoF/s")
    figure.savefig(sys.argv[2], dpi=100)


if __name__ == "__main__":
    main()
