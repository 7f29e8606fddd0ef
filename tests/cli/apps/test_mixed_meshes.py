"""Meshes with several shapes of native cell, against answers in closed form."""

import json
import math
import re
import subprocess
import sys

import numpy as np
import pytest
from decks import answer_of, heat
from harness import INPUTS, ROOT
from matplotlib.image import imread
from mesh_files import gmsh, info
from mixed_meshes import mixed_box

NO_FILES = {"output.fields": "false"}


def mixed(kiln, dimension, seed=1, **options):
    path = kiln.write("mixed.msh", mixed_box(dimension, seed, **options))
    return {"file": str(path), "simplices": "native"}


@pytest.mark.parametrize(("dimension", "degree"), [(2, 5), (3, 2)])
def test_a_polynomial_is_exact_whatever_the_order_of_corners(on_backend, dimension, degree):
    base = "(0.2 + 0.5 * x - 0.3 * y + 0.4 * z)"
    source = f"-{degree * (degree - 1) * sum([0.25, 0.09, 0.16][:dimension])} * {base}^{degree - 2}"
    for seed, (ranks, refine) in enumerate([(1, 0), (3, 1), (2, 0)]):
        deck = heat(mixed(on_backend, dimension, seed), degree, f"{base}^{degree}", source)
        assert on_backend.run(deck, ranks=ranks, set={"mesh.refine": refine, **NO_FILES}).report["error"] < 1e-11


@pytest.mark.parametrize(("dimension", "degree", "refine"), [(2, 3, 2), (3, 1, 2), (3, 2, 1)])
def test_error_falls_at_order_degree_plus_one_on_curved_cells(on_backend, dimension, degree, refine):
    bend = ["x + 0.1 * sin(2 * y)", "y + 0.1 * sin(2 * x + z)", "z + 0.1 * x * y"][:dimension]
    exact = "sin(2 * x + y) * cos(z)"
    deck = heat(mixed(on_backend, dimension) | {"map": bend}, degree, exact, f"{3 + dimension} * {exact}")
    coarse, fine = (on_backend.run(deck, set={"mesh.refine": refine + k, **NO_FILES}).report["error"] for k in (0, 1))
    assert math.log2(coarse / fine) == pytest.approx(degree + 1, abs=0.15)


def test_faces_of_both_shapes_take_loads_and_share_reactions(on_backend):
    exact, sides = "x + 2 * y + 3 * z", {"xmin": -1, "xmax": 1, "ymin": -2, "zmin": -3, "zmax": 3}
    deck = heat(
        mixed(on_backend, 3),
        2,
        exact,
        0,
        boundaries={side: {"temperature": exact} for side in sides} | {"ymax": {"flux": 2}},
        report={side: {"reaction": "T", "over": side} for side in sides},
    )
    assert on_backend.run(deck, ranks=3, set=NO_FILES).report == pytest.approx(sides, abs=1e-9)


def test_multigrid_has_the_same_bits_on_any_ranks_and_resumes(on_backend):
    deck = heat(
        mixed(on_backend, 3) | {"refine": 1},
        2,
        "x * y + t",
        1,
        initial="x * y",
        time={"end": 0.2, "step": 0.1},
        solver={"preconditioner": "multigrid", "tolerance": 1e-12},
        reproducible=True,
    )
    whole = on_backend.run(deck, output="whole")
    assert whole.report["error"] < 1e-10 and whole.summary["linear_iterations"] < 100
    on_backend.run(deck, set={"checkpoint.every": 1, "time.end": 0.1}, ranks=3)
    assert answer_of(on_backend.run(deck, "--restart", ranks=2)) == answer_of(whole)


def read_grid(path):
    reader = pytest.importorskip("vtkmodules.vtkIOHDF").vtkHDFReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutputDataObject(0)


def sampled(cell, at):
    """The place of parametric coordinates, and the weights of the cell's points there."""
    place, weights = [0.0] * 3, [0.0] * cell.GetNumberOfPoints()
    cell.EvaluateLocation(pytest.importorskip("vtkmodules.vtkCommonCore").reference(0), at, place, weights)
    return place, weights


@pytest.mark.parametrize(
    ("dimension", "degree", "types"), [(2, 3, {69, 70}), (3, 1, {14, 71, 72, 73}), (3, 4, {71, 72, 73})]
)
def test_vtk_reads_the_cells_back(kiln, dimension, degree, types):
    # At any point, VTK must find the value that Kiln's own probe does.
    mesh = mixed(kiln, dimension) | {"map": ["x + 0.1 * sin(2 * y)", "y + 0.1 * x * x", "z + 0.1 * x * y"][:dimension]}
    deck = heat(mesh, degree, "sin(5 * x + 3 * y - 4 * z)", 0, report={})
    result = kiln.run(deck, ranks=3).output / "solution.vtkhdf"
    grid, random = read_grid(result), np.random.default_rng(1)
    assert {grid.GetCellType(c) for c in range(grid.GetNumberOfCells())} == types
    probes, values = {}, {}
    for c in range(grid.GetNumberOfCells()):
        cell, at = grid.GetCell(c), random.dirichlet([1] * 4)[:3] * [1, 1, dimension - 2]
        place, weights = sampled(cell, at)
        probes[f"p{c}"] = {"probe": "T", "at": place[:dimension]}
        field = grid.GetPointData().GetArray("T")
        values[f"p{c}"] = np.dot(weights, [field.GetValue(cell.GetPointId(n)) for n in range(len(weights))])
        steps = [np.subtract(sampled(cell, at + 1e-6 * step)[0], place) for step in np.eye(3)]
        assert np.linalg.det(np.array(steps)[:dimension, :dimension]) > 0
    deck = heat(mesh, degree, "sin(5 * x + 3 * y - 4 * z)", 0, report=probes)
    assert kiln.run(deck, set=NO_FILES, output="probes").report == pytest.approx(values, abs=1e-9)

    subprocess.run([sys.executable, ROOT / "scripts/draw.py", result, kiln.folder / "picture.png"], check=True)
    assert (np.ptp(imread(kiln.folder / "picture.png")[..., :3], axis=2) > 0.2).mean() > 0.2


# Three unit cubes along x: prisms, then tetrahedra with pyramids on both ends, then hexahedra.
BAR = """
Point(1) = {0, 0, 0};
Extrude{0, 1, 0}{Point{1}; Layers{2};}
left[] = Extrude{1, 0, 0}{Curve{1};};
middle[] = Extrude{1, 0, 0}{Curve{left[0]};};
right[] = Extrude{1, 0, 0}{Curve{middle[0]}; Layers{2}; Recombine;};
Extrude{0, 0, 1}{Surface{left[1], right[1]}; Layers{2}; Recombine;}
Extrude{0, 0, 1}{Surface{middle[1]};}
Mesh.MeshSizeMin = 0.5;
"""


@pytest.mark.parametrize(("order", "incomplete"), [(1, 0), (2, 0), (2, 1), (3, 0), (4, 0)])
def test_gmsh_nodes_of_each_order_are_read_in_their_places(kiln, order, incomplete):
    gmsh(kiln, BAR, "-3", "-order", str(order), "-setnumber", "Mesh.SecondOrderIncomplete", str(incomplete))
    found = info(kiln, "shape.msh")
    assert re.search(
        rf"tetrahedra, 8 pyramids, \d+ prisms, 8 hexahedra\) of geometric order {order}", found["Elements"]
    )
    assert float(found["Volume"]) == pytest.approx(3, abs=1e-10)
    # A node out of place inside the mesh leaves the volume as it is, but bends its element.
    assert float(found["Worst Jacobian"].split()[0]) == pytest.approx(1, abs=1e-3)


def test_splitting_tells_what_native_would_save(kiln):
    deck = heat({"file": mixed(kiln, 2)["file"], "refine": 1}, 5, "x", 0)
    split = kiln.run(deck, set=NO_FILES)
    native = kiln.run(deck, set={"mesh.simplices": "native", **NO_FILES}, output="native")
    assert f"With `mesh.simplices: native` they would have {native.summary['dofs']:,}." in split.text


def test_what_mixed_meshes_cannot_do_is_refused(kiln):
    mesh = mixed(kiln, 3)
    for settings, message in [
        ({"mesh.simplices": "split"}, "has pyramids, which cannot be split"),
        ({"degree": 9}, "have degree 1 to 8, not 9"),
        ({"quadrature.rule": "lobatto"}, "a rule on tetrahedra, pyramids, prisms and hexahedra is chosen by"),
    ]:
        assert message in kiln.run(heat(mesh, 2, "x", 0), set=settings, status=2, ranks=2).stderr
    assert "simplices alone" in kiln.run(INPUTS / "bp3.yaml", set={"mesh": json.dumps(mesh)}, status=2, ranks=2).stderr
