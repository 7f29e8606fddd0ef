import math

import h5py
import pytest

SQUARE = """app: elasticity
mesh: {box: {elements: [2, 2]}}
degree: 2
materials:
  all: {model: neo_hookean, plane: stress, young: 1, poisson: 0.3}
boundaries:
  xmin: {ux: 0}
  ymin: {uy: 0}
solver: {preconditioner: jacobi, tolerance: 1e-12}
report:
  xx: {probe: stress_xx, at: [0.3, 0.6]}
  uy: {probe: uy, at: [0.5, 1]}
output: {fields: false}
"""


def test_a_rigid_rotation_is_free_of_stress(on_backend):
    turned = "{all: {ux: x * (cos(1) - 1) - y * sin(1), uy: x * sin(1) + y * (cos(1) - 1)}}"
    run = on_backend.run(SQUARE, set={"boundaries": turned, "report.worst": "{max: von_mises}"})
    assert run.report["worst"] < 1e-9
    assert run.report["uy"] == pytest.approx(0.5 * math.sin(1) + math.cos(1) - 1)


def test_a_stretched_sheet_is_like_a_stretched_cube(kiln):
    # The exact uniform state of inputs/rubber-stretch.yaml.
    run = kiln.run(SQUARE, set={"boundaries.xmax.ux": 0.5, "output.fields": "true"})
    assert run.report == pytest.approx({"xx": 0.488287861112, "uy": -0.119825408193}, abs=1e-9)
    with h5py.File(run.output / "solution.vtkhdf") as file:
        fields = file["VTKHDF/PointData"]
        assert fields["von_mises"][:] == pytest.approx(0.488287861112)
        assert list(fields["stress"][7]) == pytest.approx([0.488287861112] + [0] * 8, abs=1e-9)
        assert fields["displacement"][:, 0].max() == 0.5


def test_pressure_follows_the_surface_and_traction_does_not(kiln):
    assert kiln.run(SQUARE, set={"boundaries.xmax.pressure": 0.2}).report["xx"] == pytest.approx(-0.2)
    pulled = kiln.run(SQUARE, set={"boundaries.xmax.traction": [0.2, 0]}).report
    assert pulled["xx"] * (1 + pulled["uy"]) ** 2 == pytest.approx(0.2)


def test_rubber_under_a_tiny_load_is_linear(kiln):
    run = kiln.run(SQUARE, set={"boundaries.xmax.traction": [1e-9, 0]})
    assert run.report == pytest.approx({"xx": 1e-9, "uy": -0.3e-9}, rel=1e-7, abs=0)


def test_an_incompressible_material_is_refused(kiln):
    assert "deck.yaml:5: materials.all.poisson" in kiln.run(SQUARE.replace("0.3}", "0.5}"), status=2).stderr
