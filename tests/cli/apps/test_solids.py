"""Thermal strain, total forces, paths of loads, natural modes and dynamics. Few shapes of deck keep the kernels few."""

import math
import random

import h5py
import numpy as np
import pytest

PLATE = """app: elasticity
mesh: {box: {elements: [3, 2], upper: [2, 1]}}
degree: 2
materials:
  all: {young: 7, poisson: 0.25}
boundaries:
  xmin: {ux: 0}
  ymin: {uy: 0}
solver: {preconditioner: direct}
output: {fields: false}
"""

TWICE_STRAIN_ENERGY = "stress_xx * ux_x + stress_yy * uy_y + stress_xy * (ux_y + uy_x)"

# A unit square of 2 by 1 quadrilaterals, with its three upper corners as a group of points.
POINTS = """$MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
3
0 1 "top"
1 2 "base"
2 3 "body"
$EndPhysicalNames
$Nodes
6
1 0 0 0
2 0.25 0 0
3 1 0 0
4 0 1 0
5 0.25 1 0
6 1 1 0
$EndNodes
$Elements
7
1 15 2 1 1 4
2 15 2 1 1 5
3 15 2 1 1 6
4 1 2 2 2 1 2
5 1 2 2 2 2 3
6 3 2 3 3 1 2 5 4
7 3 2 3 3 2 3 6 5
$EndElements
"""


def dense_matrices(counts, sizes, young, poisson, density):
    """Stiffness and mass of plane strain on a box of biquadratic elements, as Kronecker products. Also x and y."""
    lines = []
    for count, size in zip(counts, sizes, strict=True):
        h = size / count
        mass = np.array([[4, 2, -1], [2, 16, 2], [-1, 2, 4]]) * h / 30
        stiffness = np.array([[7, -8, 1], [-8, 16, -8], [1, -8, 7]]) / (3 * h)
        slope_times_value = np.array([[-3, -4, 1], [4, 0, -4], [-1, 4, 3]]) / 6
        whole = np.zeros((3, 2 * count + 1, 2 * count + 1))
        for e in range(count):
            whole[:, 2 * e : 2 * e + 3, 2 * e : 2 * e + 3] += [mass, stiffness, slope_times_value]
        lines.append((*whole, np.linspace(0, size, 2 * count + 1)))
    (mx, kx, cx, x), (my, ky, cy, y) = lines
    mu = young / (2 + 2 * poisson)
    lam = 2 * mu * poisson / (1 - 2 * poisson)
    xx, yy, xy = np.kron(kx, my), np.kron(mx, ky), np.kron(cx, cy.T)
    coupling = lam * xy + mu * xy.T
    k = np.block([[(lam + 2 * mu) * xx + mu * yy, coupling], [coupling.T, (lam + 2 * mu) * yy + mu * xx]])
    return k, density * np.kron(np.eye(2), np.kron(mx, my)), np.repeat(x, len(y)), np.tile(y, len(x))


def eigenvalues(k, m):
    root = np.linalg.inv(np.linalg.cholesky(m))
    return np.linalg.eigvalsh(root @ k @ root.T)


def frequency_reports(count):
    return {"modes": count} | {f"report.f{k}": f"{{frequency: {k + 1}}}" for k in range(count)}


def column(run, name):
    return np.array([float(row[name]) for row in run.history])


def test_heating_along_a_path_of_loads(on_backend):
    # Held between two walls, in plane strain, and free to grow in y.
    settings = {
        "materials.all.expansion": 2e-3,
        "materials.all.temperature_rise": "5 + 10 * t",
        "boundaries.xmax.ux": 0,
        "time": "{end: 1, step: 0.5}",
        "report": "{zz: {probe: stress_zz, at: [0.3, 0.6]}, wall: {reaction: ux, over: xmax}}",
    }
    run = on_backend.run(PLATE, set=settings)
    expected = -7 * 2e-3 * np.array([5, 10, 15]) / (1 - 0.25)
    assert column(run, "zz") == pytest.approx(expected, rel=1e-9)
    assert column(run, "wall") == pytest.approx(expected, rel=1e-9)


def test_rubber_that_is_free_to_expand_has_no_stress(kiln):
    material = "{model: neo_hookean, plane: stress, young: 7, poisson: 0.25, expansion: 0.01, temperature_rise: 30}"
    run = kiln.run(PLATE, set={"materials.all": material, "report.uy": "{probe: uy, at: [1, 1]}"})
    assert run.report["uy"] == pytest.approx(0.3, rel=1e-8)


def test_a_total_force_is_spread_over_faces(kiln):
    reports = "{x: {reaction: ux, over: xmin}, y: {reaction: uy, over: ymin}, uy: {probe: uy, at: [1, 1]}}"
    run = kiln.run(PLATE, set={"boundaries.ymax.force": [0, 3], "report": reports})
    assert run.report == pytest.approx({"x": 0, "y": -3, "uy": 3 / 2 * (1 - 0.25**2) / 7}, abs=1e-10)


@pytest.mark.parametrize("ranks", [1, 2])
def test_points_share_a_total_force(on_backend, ranks):
    on_backend.write("points.msh", POINTS)
    settings = {
        "mesh": "{file: points.msh}",
        "boundaries": "{base: {ux: 0, uy: 0}, top: {force: [3, -6]}}",
        "report.x": "{reaction: ux, over: base}",
        "report.energy": f"{{integral: {TWICE_STRAIN_ENERGY}}}",
    } | {f"report.work{k}": f"{{probe: ux - 2 * uy, at: [{x}, 1]}}" for k, x in enumerate([0, 0.25, 1])}
    report = on_backend.run(PLATE, set=settings, ranks=ranks).report
    assert report["x"] == pytest.approx(-3)
    assert report["work0"] + report["work1"] + report["work2"] == pytest.approx(report["energy"], rel=1e-10)


def test_edges_share_a_total_force_by_length(kiln):
    # A cube in two unequal layers, held in z at both ends, is in plane strain only if the edge's load is even.
    nodes = [f"{n + 1} {n % 2} {n // 2 % 2} {[0, 0.2, 1][n // 4]}" for n in range(12)]
    elements = ["1 2 1 1 4 8", "1 2 1 1 8 12", "3 2 2 2 1 2 4 3", "3 2 2 2 9 10 12 11", "3 2 3 3 1 3 7 5"]
    elements += ["3 2 3 3 5 7 11 9", "5 2 4 4 1 2 4 3 5 6 8 7", "5 2 4 4 5 6 8 7 9 10 12 11"]
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", "12", *nodes, "$EndNodes", "$Elements", "8"]
    kiln.write("cube.msh", "\n".join([*lines, *(f"{n + 1} {e}" for n, e in enumerate(elements)), "$EndElements\n"]))
    settings = {
        "mesh": "{file: cube.msh}",
        "boundaries": "{1: {force: [0, -3, 0]}, 2: {uz: 0}, 3: {ux: 0, uy: 0}}",
        "report": "{y: {reaction: uy}, a: {probe: uy, at: [1, 1, 0.05]}, b: {probe: uy, at: [1, 1, 0.7]}}",
    }
    report = kiln.run(PLATE, set=settings, ranks=2).report
    assert report["y"] == pytest.approx(3)
    assert report["a"] == pytest.approx(report["b"], rel=1e-10)


def test_elements_that_are_likely_to_lock_get_a_notice(kiln):
    assert "likely to lock" in kiln.run(PLATE, set={"materials.all.poisson": 0.495}).text
    assert "likely to lock" not in kiln.run(PLATE, set={"materials.all.poisson": 0.45}).text
    thin = {"degree": 1, "mesh.box.upper": [2, 0.1]}
    assert "too stiff in bending" in kiln.run(PLATE, set=thin).text


@pytest.mark.parametrize("seed", range(4))
def test_modes_are_those_of_dense_matrices(on_backend, seed):
    pick = random.Random(seed)
    is_free, length = seed % 2 == 0, 10 ** pick.uniform(-6, 3)
    young, poisson, density = 10 ** pick.uniform(-3, 12), pick.uniform(0, 0.4), 10 ** pick.uniform(-9, 4)
    # A free square has rigid motions, and repeated values.
    counts, sizes = ([3, 3], [length, length]) if is_free else ([5, 2], [pick.uniform(1, 20) * length, length])
    k, m, x, _ = dense_matrices(counts, sizes, young, poisson, density)
    free = np.tile(is_free | (x > 0), 2)
    expected = eigenvalues(k[free][:, free], m[free][:, free])[:9]
    settings = frequency_reports(9) | {
        "mesh.box": f"{{elements: {counts}, upper: {sizes}}}",
        "materials.all": f"{{young: {young}, poisson: {poisson}, density: {density}}}",
        "boundaries": "{}" if is_free else "{xmin: {ux: 0, uy: 0}}",
        "solver.preconditioner": "multigrid" if seed < 2 else "direct",
    }
    run = on_backend.run(PLATE, set=settings, ranks=1 + 2 * (seed == 0))
    found = (2 * math.pi * np.array([run.report[f"f{k}"] for k in range(9)])) ** 2
    assert found == pytest.approx(expected, rel=1e-8, abs=1e-12 * expected[-1])


def test_a_part_that_is_not_held_has_rigid_modes(kiln):
    # The right half of the square is a body of its own, with nodes 7 and 8 for 2 and 5.
    loose = POINTS.replace("$Nodes\n6", "$Nodes\n8\n7 0.3 0 0\n8 0.3 1 0").replace("3 3 2 3 6 5", "3 3 7 3 6 8")
    kiln.write("loose.msh", loose.replace("5 1 2 2 2 2 3", "5 1 2 2 2 1 4"))
    settings = {"mesh": "{file: loose.msh}", "boundaries": "{base: {ux: 0, uy: 0}}", "materials.all.density": 1}
    report = kiln.run(PLATE, set=settings | frequency_reports(4)).report
    assert report["f2"] < 1e-5 * report["f3"]


@pytest.mark.parametrize(("stiffness", "preconditioner"), [(2, "direct"), (1e4, "direct"), (1e4, "multigrid")])
def test_an_unstable_body_has_no_modes(kiln, stiffness, preconditioner):
    settings = {"materials.all.density": 1, "modes": 2, "solver.preconditioner": preconditioner}
    settings |= {"materials.all.young": 1, "boundaries.xmax.traction": f"[{stiffness} * ux, 0]"}
    run = kiln.run(PLATE, set=settings, status=1)
    assert "negative eigenvalue" in run.stderr


def test_shapes_are_written_with_unit_mass(kiln):
    settings = {"materials.all.density": 3, "modes": 4, "output.fields": "true"}
    run = kiln.run(PLATE, set=settings)
    k, m, x, y = dense_matrices([3, 2], [2, 1], 7, 0.25, 3)
    with h5py.File(run.output / "solution.vtkhdf") as file:
        points = file["VTKHDF/Points"][:]
        order = [np.argmin(np.hypot(points[:, 0] - a, points[:, 1] - b)) for a, b in zip(x, y, strict=True)]
        shapes = np.array([file[f"VTKHDF/PointData/mode_{n}"][:][order, :2].T.ravel() for n in range(1, 5)])
    free = np.concatenate([x > 0, y > 0])
    assert shapes @ m @ shapes.T == pytest.approx(np.eye(4), abs=1e-9)
    values = eigenvalues(k[free][:, free], m[free][:, free])[:4]
    assert shapes @ k @ shapes.T == pytest.approx(np.diag(values), abs=1e-7)


MOVING = {
    "materials.all.density": 3,
    "initial": "{ux: 0.01 * x * y, vy: 0.02 * x * y}",
    "report.energy": f"{{integral: (3 * (vx^2 + vy^2) + {TWICE_STRAIN_ENERGY}) / 2}}",
}


def test_long_steps_keep_the_energy(on_backend):
    energy = column(on_backend.run(PLATE, set=MOVING | {"time": "{end: 20, step: 0.7}"}), "energy")
    k, m, x, y = dense_matrices([3, 2], [2, 1], 7, 0.25, 3)
    u, v = np.concatenate([0.01 * x * y, 0 * x]), np.concatenate([0 * x, 0.02 * x * y])
    assert len(energy) == 30
    assert energy == pytest.approx((u @ k @ u + v @ m @ v) / 2, rel=1e-10)


def test_a_driven_body_converges_at_second_order(kiln):
    # ux = x² sin(t + 1) lies in the space, so all of the error is that of the steps. lambda + 2 mu is 8.4.
    exact = "x^2 * sin(t + 1)"
    settings = {
        "materials.all.density": 3,
        "materials.all.body_force": "[-(3 * x^2 + 2 * 8.4) * sin(t + 1), 0]",
        "boundaries": f"{{xmin: {{ux: 0}}, xmax: {{ux: {exact}}}, ymin: {{uy: 0}}, ymax: {{uy: 0}}}}",
        "initial": "{ux: x^2 * sin(1), vx: x^2 * cos(1)}",
        "report": "{u: {probe: ux, at: [1, 0.5]}, wall: {reaction: ux, over: xmax}}",
    }
    errors = []
    for step in 0.02, 0.01:
        run = kiln.run(PLATE, set=settings | {"time": f"{{end: 1, step: {step}}}"})
        wave = np.sin(column(run, "time") + 1)
        errors.append([abs(column(run, "u") - wave).max(), abs(column(run, "wall") - 8.4 * 4 * wave).max()])
    assert np.divide(*errors) == pytest.approx([4, 4], rel=0.1)


def test_long_steps_of_spinning_rubber_get_a_warning(kiln):
    settings = {
        "materials.all": "{model: neo_hookean, young: 100, poisson: 0.3, density: 1}",
        "boundaries": "{}",
        "initial": "{vx: 0.5 - y, vy: x - 1}",
    }
    assert "of the energy" in kiln.run(PLATE, set=settings | {"time": "{end: 8, step: 0.8}"}).stderr
    assert "warning" not in kiln.run(PLATE, set=settings | {"time": "{end: 1, step: 0.05}"}).text


def test_motion_resumes_on_other_ranks(kiln):
    settings = MOVING | {"time": "{end: 2, step: 0.25}", "checkpoint.every": 4}
    settings["report.v"] = "{probe: vy, at: [2, 1]}"
    whole = kiln.run(PLATE, set=settings, output="whole")
    kiln.run(PLATE, set=settings | {"time.end": 1})
    resumed = kiln.run(PLATE, "--restart", set=settings, ranks=2)
    assert column(resumed, "v") == pytest.approx(column(whole, "v"), rel=1e-9)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"materials.all.temperature_rise": 5}, "temperature_rise: this does nothing without 'expansion'"),
        ({"boundaries.xmax.force": "[y, 0]"}, "force: a total may depend only on time"),
        ({"modes": 2}, "materials.all: modes and dynamics need a 'density'"),
        ({"modes": 100, "materials.all.density": 1}, "only 58 free unknowns"),
        ({"modes": 2, "materials.all.density": 1, "report.f": "{frequency: 3}"}, "'modes' asks for only 2"),
        ({"modes": 2, "materials.all.density": 1, "time": "{end: 1, step: 1}"}, "remove this or 'time'"),
        ({"report.f": "{frequency: 1}"}, "this needs 'modes'"),
        ({"initial.vx": 1}, "only a run with 'time' and a 'density' has a velocity"),
        ({"materials.all.density": "1 + t", "time": "{end: 1, step: 1}"}, "a density may depend only on position"),
        ({"time": "{end: 1, step: 1, tolerance: 1e-3}"}, "all steps have the length of 'step'"),
    ],
)
def test_mistakes_are_named(kiln, settings, message):
    assert message in kiln.run(PLATE, set=settings, status=2).stderr
