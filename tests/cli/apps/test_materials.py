"""Each app takes its coefficients from the right region, also on boundaries and in reports."""

import pytest

# Two unit squares side by side, and a region that holds both.
MESH = """$MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
7
0 1 "corner"
1 2 "left"
1 3 "right"
1 4 "top"
2 5 "soft"
2 6 "härd part"
2 7 "both"
$EndPhysicalNames
$Nodes
6
1 0 0 0
2 1 0 0
3 2 0 0
4 0 1 0
5 1 1 0
6 2 1 0
$EndNodes
$Elements
9
1 15 2 1 1 1
2 1 2 2 1 1 4
3 1 2 3 2 3 6
4 1 2 4 3 4 5
5 1 2 4 3 5 6
6 3 2 5 1 1 2 5 4
7 3 2 6 2 2 3 6 5
8 3 2 7 1 1 2 5 4
9 3 2 7 2 2 3 6 5
$EndElements
"""
START = "mesh: {file: two.msh}\ndegree: 2\noutput: {fields: false}\n"


@pytest.fixture(autouse=True)
def mesh(kiln):
    kiln.write("two.msh", MESH)


def test_heat_on_more_ranks_than_elements(kiln):
    deck = """app: heat
materials: {soft: {conductivity: 1}, 6: {conductivity: 4}}
boundaries: {left: {temperature: 0}, right: {flux: 2}}
report: {end: {max: T}, near: {integral: T, over: soft}, slope: {probe: T_x, at: [1, 0.5], over: härd part}}
"""
    assert kiln.run(START + deck, ranks=5).report == pytest.approx({"end": 2.5, "near": 1, "slope": 0.5})


def test_stress_in_two_solids(kiln):
    deck = """app: elasticity
materials: {soft: {young: 1, poisson: 0}, härd part: {young: 4, poisson: 0}}
boundaries: {left: {ux: 0}, corner: {uy: 0}, right: {pressure: 2}}
report:
  end: {min: ux}
  hard: {integral: stress_xx, over: härd part}
  both: {integral: stress_xx, over: both}
  top: {integral: stress_xx, over: top}
"""
    assert kiln.run(START + deck, ranks=3).report == pytest.approx({"end": -2.5, "hard": -2, "both": -4, "top": -4})


def test_absorption_along_two_media(kiln):
    # The momentum of 2 that the body loses is the integral of speed times u over the top.
    deck = """app: wave
materials: {soft: {speed: 1}, härd part: {speed: 4}}
boundaries: {top: {absorbing: true}}
initial: {v: 1}
time: {end: 2}
report: {kept: {integral: v}, lost: {integral: (2.5 + 1.5 * (x > 1.01) - 1.5 * (x < 0.99)) * u, over: top}}
"""
    report = kiln.run(START + deck, set={"time.step": 0.001}).report
    assert report["lost"] > 1 and report["kept"] + report["lost"] == pytest.approx(2, abs=1e-4)
