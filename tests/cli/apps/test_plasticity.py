"""J2 plasticity, and with it the state at points in steps, reports and checkpoints."""

import itertools
import math
import re

import h5py
import pytest
from decks import answer_of
from harness import INPUTS

TUBE = INPUTS / "plastic-tube.yaml"

# In pascals and micrometres. The end is pulled to three times the strain at yield, and then pushed as far.
STRIP = """app: elasticity
mesh: {box: {elements: [2, 1], upper: [3e-6, 1e-6]}}
degree: 1
materials:
  all: {model: j2, plane: stress, young: 2e11, poisson: 0.3, yield: 2e8, hardening: 5e10}
boundaries:
  xmin: {ux: 0}
  ymin: {uy: 0}
  xmax: {ux: 9e-9 * (1 - abs(t - 1))}
time: {end: 3, step: 1}
report:
  force: {reaction: ux, over: xmax}
  stress: {probe: stress_xx, at: [1e-6, 0.3e-6]}
  plastic: {max: plastic_strain}
"""


def column(run, name):
    return [float(row[name]) for row in run.history]


def test_a_strip_follows_the_bilinear_curve_and_hardens_both_ways(on_backend):
    run = on_backend.run(STRIP)
    stresses, plastic, equivalents = [0], 0, [0]
    for strain in (3e-3, 0, -3e-3):
        trial = 2e11 * (strain - plastic)
        flow = max(abs(trial) - 2e8 - 5e10 * equivalents[-1], 0) / 2.5e11
        plastic += math.copysign(flow, trial)
        equivalents.append(equivalents[-1] + flow)
        stresses.append(2e11 * (strain - plastic))
    assert column(run, "stress") == pytest.approx(stresses, rel=1e-8)
    assert column(run, "force") == pytest.approx([1e-6 * stress for stress in stresses], rel=1e-8)
    assert column(run, "plastic") == pytest.approx(equivalents, rel=1e-8)
    with h5py.File(run.output / "solution.vtkhdf") as file:
        assert file["VTKHDF/PointData/plastic_strain"][:] == pytest.approx(equivalents[-1], rel=1e-8)


def test_without_hardening_a_pulled_strip_levels_off(kiln):
    settings = {"materials.all.hardening": 0, "mesh.box.elements": [12, 4], "time": "{end: 1, step: 0.1}"}
    assert kiln.run(STRIP, set=settings).report["force"] == pytest.approx(200, rel=1e-8)


def test_newton_is_quadratic_while_a_tube_yields(kiln):
    run = kiln.run(TUBE, set={"time": "null", "boundaries.xmin.pressure": 180, "report.lasting.expect": 0.15402})
    residuals = [float(text) for text in re.findall(r"Newton +\d+  residual (\S+)", run.text)]
    orders = [math.log(b) / math.log(a) for a, b in itertools.pairwise(residuals) if a < 1e-2]
    assert len(residuals) <= 9 and max(orders) > 1.8


def test_a_load_above_collapse_says_so(kiln):
    settings = {"boundaries.xmin.pressure": "200 * t", "time": "{end: 1, step: 0.5}", "mesh.box.elements": [4, 2]}
    message = kiln.run(TUBE, set=settings, status=1).stderr
    assert "At t = 1" in message and "above the collapse load" in message
    # It lies at 192.09, which is 92.09% of the way from 100 to 200.
    assert float(re.search(r"no further than (\S+)%", message)[1]) == pytest.approx(92.09, abs=0.5)


def test_a_plastic_run_resumes_on_other_ranks_with_the_same_bits(on_backend):
    settings = {"reproducible": "true", "mesh.box.elements": [4, 2], "time.step": 0.5, "checkpoint.every": 2}
    settings["report"] = "{lasting: {probe: ux, at: [200, 0]}, cut: {reaction: uy, over: ymin}}"
    whole = on_backend.run(TUBE, set=settings, output="whole")
    on_backend.run(TUBE, set=settings | {"time.end": 1}, ranks=2)
    other_rule = on_backend.run(TUBE, "--restart", set=settings | {"quadrature.points": 4}, status=2)
    assert "the checkpoint's state at points is 4 numbers at each of 25 points" in other_rule.stderr
    assert answer_of(on_backend.run(TUBE, "--restart", set=settings, ranks=3)) == answer_of(whole)
    assert whole.report["lasting"] == pytest.approx(0.05, rel=0.02)


@pytest.mark.parametrize(
    ("key", "value", "phrase"),
    [
        ("materials.all.yield", "null", "materials.all.yield"),
        ("materials.all.hardening", -1, "must be at least 0"),
        ("materials.all.model", "linear", "this needs `model: j2`"),
    ],
)
def test_mistakes(kiln, key, value, phrase):
    assert phrase in kiln.run(STRIP, set={key: value}, status=2).stderr
