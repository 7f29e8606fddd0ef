"""Tables in kernels. How their files are read is in tests/deck/tables_test.cpp."""

import itertools
import math
import re

import numpy as np
import pytest
from harness import read_csv

WALL = """app: heat
mesh: {box: {elements: [40], upper: [0.02]}}
degree: 4
tables: {k: {file: steel.csv}}
materials: {all: {conductivity: k(T)}}
boundaries: {xmin: {temperature: 1300}, xmax: {temperature: -40}}
initial: 1300 - 1340 * x / 0.02
solver: {preconditioner: jacobi, tolerance: 1e-13}
report:
  heat: {reaction: T, over: xmin}
  sampled: {line: k(1500 - 9e4 * x), from: [0], to: [0.02], points: 37}
output: {fields: false}
"""


def test_a_wall_with_a_spreadsheets_conductivity(on_backend):
    temperatures, values = [20, 400, 800, 1200], [54.5, 40, 27.25, 31]
    on_backend.write("steel.csv", '\ufeff"T; in °C";k\r\n20;54,5\r\n400;40\r\n800;27,25\r\n1.200;31\r\n;\r\n')
    run = on_backend.run(WALL, ranks=2 if on_backend.backend == "cpu" else 1)

    # By Kirchhoff's transform, the heat is the integral of k over the temperatures, divided by the thickness.
    knots = np.array([-40, *temperatures, 1300])
    k = np.interp(knots, temperatures, values)
    assert run.report["heat"] == pytest.approx(np.diff(knots) @ (k[1:] + k[:-1]) / 2 / 0.02, rel=1e-5)

    rows = read_csv(run.output / "sampled.csv")
    expected = np.interp([1500 - 9e4 * float(row["x"]) for row in rows], temperatures, values)
    assert [float(row["sampled"]) for row in rows] == pytest.approx(expected, rel=1e-13)

    # Without the table's slopes, each step would gain the same factor.
    residuals = [float(value) for value in re.findall(r"Newton +\d+ +residual (\S+)", run.stdout)]
    gains = [math.log(a / b) for a, b in itertools.pairwise(residuals)]
    best = gains.index(max(gains))  # The steps after it meet round-off.
    assert [gains[k] / gains[k - 1] for k in (best - 1, best)] == pytest.approx([2, 2], abs=0.3)
