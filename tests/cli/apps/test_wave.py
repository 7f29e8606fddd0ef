import math
import re

import pytest

# A pulse that travels to the right at speed 2, with energy 4 sqrt(pi / 2) / 0.1.
PULSE = """app: wave
mesh: {box: {elements: [20]}}
degree: 6
materials:
  all: {speed: 2}
initial:
  u: exp(-((x - 0.5) / 0.1)^2)
  v: 400 * (x - 0.5) * exp(-((x - 0.5) / 0.1)^2)
time: {end: 1}
report:
  energy: {integral: (v^2 + 4 * u_x^2) / 2}
"""
ENERGY = 40 * math.sqrt(math.pi / 2)

# u = x^2 cos t exactly, so all of the error is the stepper's.
DRIVEN = """app: wave
mesh: {box: {elements: [2]}}
degree: 6
materials:
  all: {speed: 1, source: -(x^2 + 2) * cos(t)}
boundaries:
  xmin: {u: 0}
  xmax: {flux: 2 * cos(t)}
initial: {u: x^2}
report:
  error: {l2_norm: u - x^2 * cos(t)}
"""


def test_explicit_steps_are_of_second_order(on_backend):
    coarse, fine = (on_backend.run(DRIVEN, set={"time.end": 1, "time.step": step}).report for step in (0.02, 0.01))
    assert math.log2(coarse["error"] / fine["error"]) == pytest.approx(2, abs=0.05)


def test_reflecting_walls_keep_the_energy(on_backend):
    history = on_backend.run(PULSE, set={"time.step": 2e-4, "output.report_every": 100}).history
    assert [float(row["energy"]) for row in history] == pytest.approx([ENERGY] * 51, rel=1e-4)


def test_absorbing_walls_let_the_energy_out(on_backend):
    assert on_backend.run(PULSE, set={"boundaries.all.absorbing": "true"}).report["energy"] < 1e-4 * ENERGY


def test_an_unstable_step_is_refused_with_the_limit(kiln):
    message = kiln.run(PULSE.replace("end: 1", "end: 1, step: 0.1"), status=2).stderr
    assert "deck.yaml:9: time.step" in message
    limit = float(re.search(r"limit on this mesh is (\S+)\. ", message)[1])
    assert kiln.run(PULSE, set={"time.step": 0.999 * limit}).report["energy"] == pytest.approx(ENERGY, rel=0.01)


def test_a_nan_is_no_result(kiln):
    run = kiln.run(DRIVEN, set={"time": "{end: 1, step: 0.02}", "materials.all.source": "sqrt(0.51 - t)"}, status=1)
    assert "Step 27 of 50" in run.stderr and "finite" in run.stderr and not run.summary["converged"]


def test_a_speed_that_grows_in_time_gets_a_step_for_its_fastest(kiln):
    growing = {"materials.all.speed": "2 + 2 * t", "report": "{largest: {max: abs(u)}}"}
    assert kiln.run(PULSE, set=growing).report["largest"] < 1.1
    steady_step = 1 / kiln.run(PULSE).summary["steps"]
    assert "unstable" in kiln.run(PULSE, set={**growing, "time.step": steady_step}, status=2).stderr


def test_a_step_that_the_solution_makes_unstable_fails(kiln):
    stiffening = {"materials.all": "{speed: 1 + u, source: 4}", "initial": "null"}
    assert "has become unstable" in kiln.run(PULSE, set=stiffening, status=1).stderr


def test_faces_cannot_absorb_twice(kiln):
    twice = "{all: {absorbing: true}, xmax: {absorbing: true}}"
    assert "already absorb" in kiln.run(PULSE, set={"boundaries": twice}, status=2, ranks=2).stderr
