import itertools
import math
import re

import pytest

SMOOTH = """app: heat
materials:
  all: {conductivity: 1, source: -exp(x + y + z) * dimension}
boundaries:
  all: {temperature: exp(x + y + z)}
solver: {preconditioner: jacobi, tolerance: 1e-13}
report:
  error: {l2_norm: T - exp(x + y + z)}
output: {fields: false}
"""

# T = (1 + x) cos t exactly, so all of the error is the stepper's.
SWAYING = """app: heat
mesh: {box: {elements: [2]}}
degree: 4
materials:
  all: {conductivity: 1 + T, capacity: 2, source: -2 * (1 + x) * sin(t) - cos(t)^2}
boundaries:
  xmin: {temperature: cos(t)}
  xmax: {flux: (1 + T) * cos(t)}
initial: 1 + x
time: {end: 1, step: 0.1}
solver: {preconditioner: jacobi}
report:
  error: {l2_norm: T - (1 + x) * cos(t)}
"""


@pytest.mark.parametrize(("dimension", "degree"), [(1, 4), (2, 3), (3, 2)])
def test_error_falls_at_order_degree_plus_one(kiln, dimension, degree):
    settings = {"degree": degree, "parameters.dimension": dimension}
    coarse, fine = (kiln.run(SMOOTH, set={**settings, "mesh.box.elements": [n] * dimension}).report for n in (3, 6))
    assert math.log2(coarse["error"] / fine["error"]) == pytest.approx(degree + 1, abs=0.1)


def test_implicit_steps_are_of_second_order(on_backend):
    coarse, fine = (on_backend.run(SWAYING, set={"time.step": step}).report for step in (0.02, 0.01))
    assert math.log2(coarse["error"] / fine["error"]) == pytest.approx(2, abs=0.15)


def test_series_and_history_have_the_right_times(kiln):
    run = kiln.run(SWAYING, set={"time.step": 0.3, "output.every": 3})
    assert [float(row["time"]) for row in run.history] == pytest.approx([0, 0.3, 0.6, 0.9, 1])
    assert sorted(path.stem for path in run.output.glob("*.vtkhdf")) == [f"solution_00000{k}" for k in (0, 3, 4)]
    assert run.summary["steps"] == 4


def test_progress_stays_short_in_a_log(kiln):
    log = kiln.run(SWAYING, set={"time.step": 0.01}).stdout
    assert len(re.findall(r"step +\d+ of 100 .* left\n", log)) == 10
    assert "\r" not in log and "\x1b" not in log


def test_newton_converges_quadratically(kiln):
    steady = {"time": "null", "initial": 10, "solver.tolerance": 1e-13}
    log = kiln.run(SWAYING, set=steady).stdout
    residuals = [float(value) for value in re.findall(r"Newton +\d+ +residual (\S+)", log)]
    gains = [math.log(a / b) for a, b in itertools.pairwise(residuals) if b > 1e-13]
    orders = [b / a for a, b in itertools.pairwise(gains)]
    assert orders[-2:] == pytest.approx([2, 2], abs=0.2)
