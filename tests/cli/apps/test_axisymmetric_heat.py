"""Bodies of revolution, and conductivity that depends on direction."""

from math import pi

import pytest

# T = r² y + y², for which conductivity times gradient is (8 r y + r³, 2 r² y + 5 r² + 10 y).
ROD = """app: heat
mesh: {box: {elements: [3, 2], upper: [R, H]}}
degree: 2
parameters: {R: 0.5, H: 2}
materials:
  all:
    plane: axisymmetric
    conductivity: [[3, x], [x, 5]]
    source: -(16 * y + 6 * x^2 + 10)
boundaries:
  xmax: {temperature: x^2 * y + y^2}
  ymin: {temperature: 0}
  ymax: {flux: 2 * x^2 * y + 5 * (x^2 + 2 * y)}
solver: {preconditioner: jacobi, tolerance: 1e-13}
report:
  error: {l2_norm: T - (x^2 * y + y^2)}
  total: {integral: T}
  mantle: {integral: T, over: xmax}
  through_mantle: {reaction: T, over: xmax}
  through_all: {reaction: T}
  through_base: {reaction: T, over: ymin}
output: {fields: false}
"""


def test_a_rod_with_a_conductivity_matrix(on_backend):
    report = on_backend.run(ROD, ranks=3 if on_backend.backend == "cpu" else 1).report
    r, h = 0.5, 2
    assert report["error"] < 1e-11
    assert report["total"] == pytest.approx(pi * (r**4 * h**2 / 4 + r**2 * h**3 / 3), rel=1e-11)
    assert report["mantle"] == pytest.approx(2 * pi * r * (r**2 * h**2 / 2 + h**3 / 3), rel=1e-11)
    mantle, base = 2 * pi * r * (4 * r * h**2 + r**3 * h), -5 * pi * r**4 / 2
    assert report["through_all"] == pytest.approx(mantle + base, rel=1e-10)
    assert report["through_mantle"] + report["through_base"] == pytest.approx(mantle + base, rel=1e-10)
    assert report["through_base"] == pytest.approx(base, rel=1e-2)


@pytest.mark.parametrize(
    ("key", "value", "phrase"),
    [
        ("mesh.box.lower", "[-0.1, 0]", "reaches x = -0.1"),
        ("mesh.box", "{elements: [1, 1, 1]}", "1 or 2 dimensions"),
        ("materials.all.plane", "stress", "axisymmetric"),
        ("materials.all.conductivity", "[[1, 2], [2, 1]]", "must be positive definite"),
        ("materials.all.conductivity", "[1, -2]", "conductivity.1: this must be above 0"),
        ("materials.all.conductivity", "[1, 2, 3]", "2 rows of 2"),
        ("materials.all.conductivity", "[[1, 0], [1]]", "conductivity.1: expected a list of 2"),
    ],
)
def test_mistakes_are_refused(kiln, key, value, phrase):
    assert phrase in kiln.run(ROD, set={key: value}, status=2).stderr
