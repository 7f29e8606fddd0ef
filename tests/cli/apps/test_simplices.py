"""Native triangles and tetrahedra, against answers in closed form."""

import itertools
import json
import math
import subprocess
import sys

import numpy as np
import pytest
from decks import answer_of, heat
from harness import INPUTS, ROOT
from matplotlib.image import imread
from mesh_files import SHAPES, gmsh, info

NO_FILES = {"output.fields": "false"}


def box(*elements, **more):
    return {"box": {"elements": list(elements), "cells": "simplices", **more}}


def shuffled_cube(kiln, dimension, seed):
    """A unit box of simplices whose inner vertices are moved, and whose elements list their corners in any order."""
    random, n = np.random.default_rng(seed), 3
    places = np.array(list(itertools.product(range(n + 1), repeat=dimension)))
    numbers = dict(zip(map(tuple, places), random.permutation(len(places)) + 1, strict=True))
    moved = (places + random.uniform(-0.15, 0.15, places.shape) * (places % n != 0)) / n
    nodes = [" ".join(map(str, [numbers[tuple(at)], *x, 0][:4])) for at, x in zip(places, moved, strict=True)]
    elements = []
    for start in itertools.product(range(n), repeat=dimension):
        for steps in itertools.permutations(np.eye(dimension, dtype=int)):
            corners = random.permutation([numbers[tuple(at)] for at in np.cumsum([start, *steps], axis=0)])
            elements.append(" ".join(map(str, [len(elements) + 1, 2 * dimension - 2, 0, *corners])))
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", len(nodes), *nodes, "$EndNodes"]
    kiln.write("cube.msh", "\n".join(map(str, [*lines, "$Elements", len(elements), *elements, "$EndElements", ""])))
    return {"file": "cube.msh", "simplices": "native"}


@pytest.mark.parametrize(("dimension", "degree"), [(2, 6), (3, 4)])
def test_a_polynomial_is_exact_whatever_the_order_of_corners(on_backend, dimension, degree):
    base = "(0.2 + 0.5 * x - 0.3 * y + 0.4 * z)"
    squares = sum([0.25, 0.09, 0.16][:dimension])
    source = f"-{degree * (degree - 1) * squares} * {base}^{degree - 2}"
    deck = heat(shuffled_cube(on_backend, dimension, seed=degree), degree, f"{base}^{degree}", source)
    for ranks, refine in (1, 0), (3, 1):
        outcome = on_backend.run(deck, ranks=ranks, set={"mesh.refine": refine, **NO_FILES})
        assert outcome.summary["dofs"] == (3 * 2**refine * degree + 1) ** dimension
        assert outcome.report["error"] < 1e-11


@pytest.mark.parametrize(("dimension", "degree", "count"), [(2, 1, 8), (2, 5, 4), (3, 2, 4), (3, 3, 3)])
def test_error_falls_at_order_degree_plus_one_on_curved_cells(on_backend, dimension, degree, count):
    bend = ["x + 0.1 * sin(2 * y)", "y + 0.1 * sin(2 * x + z)", "z + 0.1 * x * y"][:dimension]
    exact = "sin(2 * x + y) * cos(z)"
    deck = heat(box(*[count] * dimension) | {"map": bend}, degree, exact, f"{3 + dimension} * {exact}")
    coarse, fine = (on_backend.run(deck, set={"mesh.refine": k, **NO_FILES}).report["error"] for k in (0, 1))
    assert math.log2(coarse / fine) == pytest.approx(degree + 1, abs=0.15)


def test_sphere_by_multigrid_has_the_same_bits_on_any_ranks(on_backend):
    deck, settings = INPUTS / "hollow-sphere.yaml", {"reproducible": "true", "solver.preconditioner": "multigrid"}
    alone = on_backend.run(deck, set=settings)
    assert alone.summary["linear_iterations"] <= 40
    assert answer_of(on_backend.run(deck, set=settings, ranks=3, output="three")) == answer_of(alone)


@pytest.mark.parametrize("dimension", [2, 3])
def test_vtk_reads_curved_cells_back(kiln, dimension):
    hdf = pytest.importorskip("vtkmodules.vtkIOHDF")
    core = pytest.importorskip("vtkmodules.vtkCommonCore")
    # The elements hold this map and a quadratic of its result exactly. Degree 6 has inner points in two layers.
    mesh = box(*[2, 1, 1][:dimension]) | {"map": ["x + 0.2 * y^3", "y + 0.3 * x^2 * z", "z + 0.1 * x * y"][:dimension]}
    exact = "x * y - 2 * z * x + y"
    deck = heat(mesh, 6, exact, 0, initial=exact, quadrature={"degree": 15})
    reader = hdf.vtkHDFReader()
    result = kiln.run(deck, ranks=3).output / "solution.vtkhdf"
    reader.SetFileName(str(result))
    reader.Update()
    grid, random = reader.GetOutputDataObject(0), np.random.default_rng(1)
    assert (grid.GetNumberOfCells(), grid.GetNumberOfPoints()) == (
        2 * math.factorial(dimension),
        13 * 7 ** (dimension - 1),
    )

    def mapped(x, y, z):
        return np.array([x + 0.2 * y**3, y + 0.3 * x**2 * z, z + 0.1 * x * y if dimension == 3 else 0])

    unmapped = {
        tuple(mapped(*at).round(9)): at for at in itertools.product((0, 0.5, 1), (0, 1), (0, 1)[: dimension - 1])
    }
    for c in range(grid.GetNumberOfCells()):
        cell, shares = grid.GetCell(c), random.dirichlet([1] * (dimension + 1))
        corners = [unmapped[tuple(np.round(cell.GetPoints().GetPoint(k), 9))] for k in range(dimension + 1)]
        place, weights = [0.0] * 3, [0.0] * cell.GetNumberOfPoints()
        cell.EvaluateLocation(core.reference(0), [*shares[1:], 0][:3], place, weights)
        assert place == pytest.approx(mapped(*(shares @ corners)), abs=1e-12)
        values = [grid.GetPointData().GetArray("T").GetValue(cell.GetPointId(n)) for n in range(len(weights))]
        x, y, z = place
        assert np.dot(weights, values) == pytest.approx(x * y - 2 * z * x + y, abs=1e-10)

    subprocess.run([sys.executable, ROOT / "scripts/draw.py", result, kiln.folder / "picture.png"], check=True)
    assert (np.ptp(imread(kiln.folder / "picture.png")[..., :3], axis=2) > 0.2).mean() > 0.2


@pytest.mark.parametrize(("dimension", "degree"), [(2, 2), (3, 2), (3, 4)])
def test_fixed_faces_that_meet_share_their_reactions(on_backend, dimension, degree):
    sides = {"xmin": -1, "xmax": 1, "ymin": -2, "ymax": 2, "zmin": -3, "zmax": 3}
    sides = dict(list(sides.items())[: 2 * dimension])
    deck = heat(
        box(*[6, 2, 2][:dimension], kershaw=0.5),
        degree,
        "x + 2 * y + 3 * z",
        0,
        boundaries={side: {"temperature": "x + 2 * y + 3 * z"} for side in sides},
        report={side: {"reaction": "T", "over": side} for side in sides},
    )
    assert on_backend.run(deck, ranks=3, set=NO_FILES).report == pytest.approx(sides, abs=1e-9)


def test_periodic_box_of_one_cell_across(kiln):
    exact = "sin(2 * pi * x) * y"
    deck = heat(box(8, 2, 1, periodic=["x", "z"]), 4, exact, f"4 * pi^2 * {exact}")
    outcome = kiln.run(deck, ranks=3)
    assert outcome.summary["dofs"] == 32 * 9 * 4 and outcome.report["error"] < 1e-4


NONLINEAR = """
app: heat
mesh: {box: {elements: [4, 3], cells: simplices}}
degree: 2
materials: {all: {conductivity: 1 + T, source: 1 - 4}}
boundaries: {xmin: {temperature: t}, xmax: {flux: 2 * (1 + T)}}
initial: 2 * x
time: {end: 0.1, step: 0.01}
reproducible: true
report: {error: {l2_norm: T - 2 * x - t, expect: 0, within: 1e-9}, hottest: {max: T, expect: 2.1, within: 1e-9}}
"""


def test_nonlinear_steps_resume_on_other_ranks(on_backend):
    whole = on_backend.run(NONLINEAR, output="whole")
    on_backend.run(NONLINEAR, set={"checkpoint.every": 2, "time.end": 0.04, "report.hottest.within": 1}, ranks=3)
    resumed = on_backend.run(NONLINEAR, "--restart", ranks=2)
    assert answer_of(resumed) == answer_of(whole)


WAVE = """
app: wave
mesh: {box: {elements: [16, 16], cells: simplices}}
degree: 1
materials: {all: {speed: 1}}
boundaries: {all: {u: 0}}
initial: {u: sin(pi * x) * sin(pi * y)}
time: {end: 0.5, step: 0.005}
report: {error: {l2_norm: u - sin(pi * x) * sin(pi * y) * cos(sqrt(2) * pi * t)}}
output: {fields: false}
"""


def test_explicit_steps_converge_at_degree_one(on_backend):
    coarse = on_backend.run(WAVE).report["error"]
    fine = on_backend.run(WAVE, set={"mesh.refine": 1, "time.step": 0.0025}).report["error"]
    assert math.log2(coarse / fine) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(
    ("deck", "settings", "message"),
    [
        (WAVE, {"degree": 2}, "prisms and pyramids have one only at degree 1, not 2"),
        (NONLINEAR, {"degree": 9}, "Native triangles have degree 1 to 8, not 9"),
        (NONLINEAR, {"quadrature.points": 3}, "chosen by `quadrature.degree` alone"),
        (NONLINEAR, {"quadrature.degree": 17}, "quadrature.degree"),
        (NONLINEAR, {"mesh.simplices": "split"}, "always native"),
        (NONLINEAR, {"solver": "{preconditioner: multigrid, smoother: schwarz}"}, "needs quadrilaterals or hexahedra"),
        (INPUTS / "bp3.yaml", {"mesh": json.dumps(box(1, 1)), "problem": "bp5"}, "does not exist on simplices"),
    ],
    ids=["explicit", "degree", "points", "rule", "split", "schwarz", "bp5"],
)
def test_what_simplices_cannot_do_is_refused(kiln, deck, settings, message):
    assert message in kiln.run(deck, set=settings, status=2, ranks=2).stderr


def test_splitting_tells_what_native_would_save(kiln):
    gmsh(kiln, SHAPES["tetrahedra"][0] + "\n", "-3")
    deck, settings = heat({"file": "shape.msh", "refine": 1}, 2, "x", 0), NO_FILES
    split, native = (
        kiln.run(deck, set=settings),
        kiln.run(deck, set={"mesh.simplices": "native", **settings}, output="n"),
    )
    counts = [f"{outcome.summary['dofs']:,}" for outcome in (split, native)]
    assert "{} unknowns. With `mesh.simplices: native` they would have {}.".format(*counts) in split.text
    assert f"; {counts[1]} at degree 4" in info(kiln, "shape.msh")["Native nodes"]
    assert "split" not in native.text.replace(str(kiln.folder), "")


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_gmsh_nodes_of_each_order_are_read_in_their_places(kiln, order):
    gmsh(kiln, SHAPES["tetrahedra"][0] + "\n", "-3", "-order", str(order))
    deck = heat({"file": "shape.msh", "simplices": "native"}, 1, "0", 0, report={"moment": {"integral": "x * z"}})
    # Over the parallelepiped of volume 6, x has the mean 0.75 and z, which is independent of it, 1.5.
    assert kiln.run(deck, set=NO_FILES).report["moment"] == pytest.approx(6 * 0.75 * 1.5, abs=1e-9)
