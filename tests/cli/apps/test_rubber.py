"""The mixed formulation, and bodies of revolution."""

import math

import h5py
import pytest
from decks import answer_of
from harness import INPUTS

# A solid rod, held at both ends, in a sleeve under pressure.
ROD = """app: elasticity
mesh: {file: rod.msh, refine: 3}
degree: 2
formulation: mixed
materials:
  core: {plane: axisymmetric, young: 3e6, poisson: 0.5}
  sleeve: {plane: axisymmetric, young: 2e9, poisson: 0.25}
boundaries:
  ends: {uy: 0}
  outside: {pressure: 1e5}
report:
  core: {probe: stress_zz, at: [0, 0.5e-3]}
  near_axis: {probe: stress_zz, at: [1e-7, 0]}
  hoop: {probe: stress_zz, at: [1e-3, 0.5e-3], over: sleeve}
  ux: {probe: ux, at: [2e-3, 0]}
  volume: {integral: 1}
"""

ROD_MESH = """$MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
4
1 1 "ends"
1 2 "outside"
2 3 "core"
2 4 "sleeve"
$EndPhysicalNames
$Nodes
6
1 0 0 0
2 1e-3 0 0
3 2e-3 0 0
4 0 1e-3 0
5 1e-3 1e-3 0
6 2e-3 1e-3 0
$EndNodes
$Elements
7
1 1 2 1 1 1 2
2 1 2 1 1 2 3
3 1 2 1 1 4 5
4 1 2 1 1 5 6
5 1 2 2 2 3 6
6 3 2 3 3 1 2 5 4
7 3 2 4 4 2 3 6 5
$EndElements
"""


def test_the_pressure_jumps_between_a_core_that_keeps_its_volume_and_its_sleeve(on_backend):
    on_backend.write("rod.msh", ROD_MESH)
    run = on_backend.run(ROD, ranks=2)
    # The core cannot move, so in the sleeve ux = c (r - a² / r). Its mu and lambda are both 8e8.
    c = -1e5 / (4 * 8e8 + 2 * 8e8 / 4)
    expected = {"core": 6 * 8e8 * c, "hoop": 2 * 8e8 * c, "ux": 1.5e-3 * c, "volume": 4e-9 * math.pi}
    assert run.report == pytest.approx(expected | {"near_axis": expected["core"]}, rel=1e-2)
    assert run.report["ux"] == pytest.approx(expected["ux"], rel=1e-5)
    with h5py.File(run.output / "solution.vtkhdf") as file:
        assert set(file["VTKHDF/PointData"]) == {"displacement", "stress", "von_mises"}


def test_a_rod_of_incompressible_rubber_stretches_and_resumes(kiln):
    kiln.write("rod.msh", ROD_MESH)
    rubber = "{model: neo_hookean, plane: axisymmetric, young: 3e6, poisson: 0.5}"
    settings = {"materials.core": rubber, "materials.sleeve": rubber, "mesh.refine": 1, "reproducible": "true"}
    settings |= {"boundaries": "{ends: {uy: t * y}}", "time": "{end: 1, step: 0.5}", "checkpoint.every": 1}
    settings["report"] = "{stress: {probe: stress_yy, at: [0, 0]}, ux: {probe: ux, at: [2e-3, 0]}}"
    whole = kiln.run(ROD, set=settings, output="whole")
    assert whole.report == pytest.approx({"stress": 1e6 * (4 - 1 / 2), "ux": 2e-3 * (0.5**0.5 - 1)}, rel=1e-8)
    kiln.run(ROD, set=settings | {"time.end": 0.5}, ranks=3)
    assert answer_of(kiln.run(ROD, "--restart", set=settings, ranks=2)) == answer_of(whole)


@pytest.mark.parametrize(
    ("settings", "phrase"),
    [
        ({"materials.all.plane": "axisymmetric", "quadrature.rule": "lobatto"}, "has points on the axis"),
        ({"degree": 1}, "needs degree 2 or more"),
        ({"materials.all.plane": "stress"}, "a sheet does not lock"),
        ({"materials.all.poisson": 0.6}, "above 0 and at most 0.5"),
        ({"materials.all.poisson": 0.5, "formulation": "null"}, "needs `formulation: mixed`"),
        ({"materials.all.density": 1, "modes": 1}, "modes and dynamics need displacements alone"),
    ],
)
def test_mistakes(kiln, settings, phrase):
    assert phrase in kiln.run(INPUTS / "cook.yaml", set=settings, status=2).stderr
