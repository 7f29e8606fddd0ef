"""In `app: custom`: a state at points, and materials that are expressions."""

import math
import re

import pytest
from harness import INPUTS, ROOT

HEADER = """
// A Maxwell bar. The state is its viscous strain.
struct Maxwell {
  double young = 1, relaxation = 1;
  KILN_FIELDS(young, relaxation)
  KILN_STATE(1)
  static constexpr bool is_linear = true, uses_rate = true;

  auto next_state(const auto& at) const {
    return (relaxation * at.state + at.dt * at.grad_u[0]) / (relaxation + at.dt);
  }
  auto operator()(const auto& at) const { return Integrand{Zero{}, Vec{young * (at.grad_u[0] - next_state(at))}}; }
};

struct Saturating {
  double amount = 0, unit = 1;
  KILN_FIELDS(amount, unit)
  static constexpr bool uses_gradients = false;

  auto operator()(const auto&) const { return Integrand{exp(amount / unit) - 2}; }
};

struct Diffusion {
  double k = 1, sources[2] = {};
  int sign = 1;
  KILN_FIELDS(k, sources, sign)
  static constexpr bool is_linear = true;

  auto operator()(const auto& at) const { return Integrand{-sign * (sources[0] + 2 * sources[1]), k * at.grad_u}; }
};
"""

BAR = """app: custom
qfunction: {file: bar.hpp, name: Maxwell}
mesh: {box: {elements: [5], upper: [2]}}
degree: 2
materials: {all: {young: 7e9, relaxation: 0.25}}
boundaries: {xmin: {u: 0}, xmax: {u: 0.02}}
time: {end: 1, step: 0.125}
report:
  force: {reaction: u, over: xmax}
  viscous: {probe: state, at: [0.7]}
  on_border: {probe: state, at: [1.1]}
"""

# With k = 1 + u, u + u² / 2 is what u would be with k = 1. Here that makes u = x.
ROD = """app: custom
qfunction: {file: bar.hpp, name: Diffusion}
mesh: {box: {elements: [5]}}
degree: 2
tables: {k: [[0, 1], [2, 3]]}
materials: {all: {k: k(u), sources: [-1 - 2 * x, x]}}
boundaries: {xmin: {u: 0}, xmax: {u: 1}}
report:
  error: {l2_norm: u - x}
"""


def test_a_state_is_committed_once_a_step(on_backend):
    on_backend.write("bar.hpp", HEADER)
    run = on_backend.run(BAR, ranks=3)
    left = [1.5**-step for step in range(9)]
    assert [float(row["force"]) for row in run.history] == pytest.approx([7e7 * share for share in left], rel=1e-4)
    assert [float(row["viscous"]) for row in run.history] == pytest.approx([0.01 * (1 - share) for share in left])
    assert run.report["on_border"] == pytest.approx(run.report["viscous"])


def test_steps_that_are_taken_back_leave_no_trace(kiln):
    kiln.write("bar.hpp", HEADER)
    # Under a steady force, backward Euler steps of any lengths give the exact creep.
    run = kiln.run(BAR, set={"boundaries.xmax": "{flux: 7e7}", "report.force": "null", "time.tolerance": 1e-3})
    assert run.report["viscous"] == pytest.approx(0.01 * 1 / 0.25, rel=1e-8)
    ramp = kiln.run(BAR, set={"boundaries.xmax": "{flux: 7e7 * t}", "report.force": "null", "time.tolerance": 1e-4})
    assert ramp.report["viscous"] == pytest.approx(0.01 * 0.5 / 0.25, rel=2e-2)
    # Here u never changes, so the state alone must shorten the steps. Those of 0.05 would be out by 15%.
    held = kiln.run(BAR, set={"time.end": 0.5, "time.step": 0.05, "time.max_step": 0.05, "time.tolerance": 1e-5})
    assert held.report["force"] == pytest.approx(7e7 * math.exp(-2), rel=1e-2)


def test_materials_may_depend_on_position_and_the_unknown(on_backend):
    on_backend.write("bar.hpp", HEADER)
    run = on_backend.run(ROD)
    residuals = [float(text) for text in re.findall(r"Newton +\d+  residual (\S+)", run.text)]
    assert run.report["error"] < 1e-10 and len(residuals) <= 6
    assert math.log(residuals[-2]) / math.log(residuals[-3]) > 1.8


def test_the_slope_by_a_material_that_starts_at_zero_has_no_units(kiln):
    kiln.write("bar.hpp", HEADER)
    for unit in (1e-9, 1e7):
        settings = {"qfunction.name": "Saturating", "materials.all": f"{{amount: {unit} * u, unit: {unit}}}"}
        run = kiln.run(ROD, set=settings | {"boundaries": "null", "report.error": "{l2_norm: u - log(2)}"})
        assert run.report["error"] < 1e-9 and run.summary["newton_iterations"] <= 6


@pytest.mark.parametrize(
    ("key", "value", "phrase"),
    [("materials.all.sign", "x", "is no double or float"), ("qfunction.bake", "[k]", "is baked")],
)
def test_fields_that_cannot_vary(kiln, key, value, phrase):
    kiln.write("bar.hpp", HEADER)
    assert phrase in kiln.run(ROD, set={key: value}, status=2).stderr


def test_the_tutorial_prints_the_example_and_its_check_holds(kiln):
    tutorial = (ROOT / "docs/history-tutorial.md").read_text()
    header, deck = (re.search(rf"```{language}\n(.*?)```", tutorial, re.DOTALL)[1] for language in ("cpp", "yaml"))
    assert header == (INPUTS / "curing.hpp").read_text() and (INPUTS / "curing.yaml").read_text().endswith(deck)
    settings = {"boundaries.ymin.T": "null", "initial.T": 320, "time.step": 300, "report": "{T: {min: T}}"}
    assert kiln.run(INPUTS / "curing.yaml", set=settings).report["T"] == pytest.approx(320 + 250 / 3, abs=1e-5)
