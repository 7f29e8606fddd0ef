"""Several named fields in `app: custom`. Most cases share the kernels of inputs/stokes.yaml."""

import h5py
import numpy as np
import pytest
from decks import answer_of
from harness import INPUTS

STOKES = f"""
app: custom
qfunction:
  file: {INPUTS / "stokes.hpp"}
  name: Stokes
  fields: {{velocity: {{components: 2}}, pressure: {{degree: 3}}}}
degree: 4
"""

# Plane Poiseuille flow, half as wide as it is long, whose pressure falls to zero at an open end.
CHANNEL = """
parameters: {L: 1, U: 1, mu: 1}
mesh: {box: {elements: [16, 8], upper: [2 * L, L]}}
materials: {all: {viscosity: mu}}
boundaries:
  xmin: {velocity: [4 * U * y * (L - y) / L^2, 0]}
  ymin: {velocity: 0}
  ymax: {velocity0: 0, velocity1: 0}
report:
  inlet: {probe: pressure * L / (mu * U), at: [0, 0.3 * L]}
  drag: {reaction: velocity0, over: ymin}
"""

# The vortex of Taylor and Green, which decays as exp(-2 viscosity t).
VORTEX = """
app: custom
qfunction: {file: flow.hpp, name: Flow, fields: {v: {components: 2}, p: {degree: 1}}}
mesh: {box: {elements: [16, 16], upper: [2 * pi, 2 * pi], periodic: [x, y]}}
degree: 2
initial: {v: [sin(x) * cos(y), -cos(x) * sin(y)]}
time: {end: 0.03, step: 0.01}
solver: {preconditioner: multigrid, tolerance: 1e-8}
reproducible: true
report:
  speed: {probe: v0, at: [pi / 2, 0]}
"""

FLOW = """struct Flow {
  static constexpr bool uses_rate = true;
  auto operator()(const auto& at) const {
    return Integrands{Integrand{at.v_t + at.grad_v * at.v, 0.5 * at.grad_v - at.p * identity<2>()},
                      Integrand{trace(at.grad_v)}};
  }
};
"""


def test_channel_is_exact_in_any_units_and_on_any_mesh_in_as_many_iterations(on_backend):
    plain = on_backend.run(STOKES + CHANNEL)
    assert "velocity by multigrid" in plain.text and "Schur complement of pressure" in plain.text
    assert plain.report == pytest.approx({"inlet": 16, "drag": -8}, rel=1e-7)
    iterations = plain.summary["linear_iterations"]
    assert iterations <= 60 and "warning" not in plain.stderr
    with h5py.File(plain.output / "solution.vtkhdf") as file:
        x, y, _ = file["VTKHDF/Points"][:].T
        assert file["VTKHDF/PointData/pressure"][:] == pytest.approx(16 - 8 * x, abs=1e-5)
        assert file["VTKHDF/PointData/velocity"][:] == pytest.approx(np.outer(4 * y * (1 - y), [1, 0, 0]), abs=1e-7)

    mantle = on_backend.run(STOKES + CHANNEL, set={"parameters": "{L: 3e6, U: 1e-9, mu: 1e21}"})
    assert mantle.report == pytest.approx({"inlet": 16, "drag": -8e12}, rel=1e-7)
    assert abs(mantle.summary["linear_iterations"] - iterations) <= 2
    finer = on_backend.run(STOKES + CHANNEL, set={"mesh.box.elements": "[40, 20]"})
    assert finer.summary["linear_iterations"] <= 1.2 * iterations


def test_closed_box_must_let_out_what_it_lets_in(kiln):
    outcome = kiln.run(STOKES + CHANNEL, set={"boundaries.xmax": "{velocity: 0}"}, status=1)
    assert "singular" in outcome.stderr and "net inflow" in outcome.stderr


def test_equal_degrees_get_a_warning(kiln):
    equal = {"degree": 1, "qfunction.fields.pressure.degree": 1, "mesh.box.elements": "[4, 2]"}
    outcome = kiln.run(STOKES + CHANNEL, set=equal, status=None)
    assert "warning: The field 'pressure' constrains 'velocity'" in outcome.stderr


def test_resumed_flow_keeps_its_bits(on_backend):
    on_backend.write("flow.hpp", FLOW)
    whole = on_backend.run(VORTEX, output="whole")
    assert whole.report["speed"] == pytest.approx(np.exp(-0.03), abs=1e-3)
    # Inertia rules so short a step, which the Schur complement must know.
    assert whole.summary["linear_iterations"] <= 10 * whole.summary["newton_iterations"]
    on_backend.run(VORTEX, "--wall-time", 1e-6, ranks=3, status=3)
    assert answer_of(on_backend.run(VORTEX, "--restart", ranks=2)) == answer_of(whole)


@pytest.mark.parametrize(
    "key, value, message",
    [
        ("qfunction.fields", "{a;b: {}}", "cannot name a field"),
        ("qfunction.fields", "{double: {}}", "a word of C++"),
        ("qfunction.fields", "{a: {}, grad_a: {}}", "at.grad_a belongs to the field 'a'"),
        ("qfunction.fields", "{a: {components: 2}, a1: {}}", "'a1' would have two meanings"),
        ("qfunction.fields", "{flux: {}}", "a key of boundaries"),
        ("qfunction.fields", "{a: {degree: 5}}", "above the deck's"),
        ("qfunction.components", "2", "each field has its own"),
        ("initial", "{presure: 1}", "pressure"),
        ("boundaries.ymin.flux", "{velocity1: 1}", "both a fixed value and a flux"),
    ],
)
def test_mistakes_are_named(kiln, key, value, message):
    assert message in kiln.run(STOKES + CHANNEL, set={key: value}, status=2).stderr
