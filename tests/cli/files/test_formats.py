"""One part gives one answer, whichever format it is saved in."""

import numpy as np
import pytest
from exodus_files import learn_from_vtk, write_exodus
from harness import INPUTS
from mesh_files import SHAPES, first_number, gmsh, info
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOLegacy import vtkUnstructuredGridReader

# Abaqus's names have no spaces, as Gmsh writes them.
GEOMETRY = (INPUTS / "meshes/pipe.geo").read_text().replace(" wall", "_wall")
DECK = (INPUTS / "pipe.yaml").read_text().replace(" wall", "_wall")
NAMES = {1: "steel", 2: "foam", 11: "inner_wall", 12: "outer_wall", 13: "ends"}


def exodus_from_vtk(path, kind, sides):
    """Gmsh saves each cell's physical group in a VTK file. Its surfaces become side sets."""
    reader = vtkUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    grid = reader.GetOutput()
    cells = {number: [] for number in NAMES}
    for n, number in enumerate(vtk_to_numpy(grid.GetCellData().GetArray(0))):
        cell = grid.GetCell(n)
        cells[number].append([cell.GetPointId(k) + 1 for k in range(cell.GetNumberOfPoints())])
    order, _, on_sides = learn_from_vtk(path.parent, kind, len(cells[1][0]), 3, sides)
    blocks = [(number, NAMES[number], kind, np.array(cells[number])[:, np.argsort(order)]) for number in (1, 2)]
    faces = {
        frozenset(nodes[on_side]): (element, side)
        for element, nodes in enumerate(np.vstack([block[3] for block in blocks]), 1)
        for side, on_side in enumerate(on_sides, 1)
    }
    side_sets = [(n, NAMES[n], [faces[frozenset(face)] for face in cells[n]]) for n in (11, 12, 13)]
    return write_exodus(path.with_suffix(".exo"), vtk_to_numpy(grid.GetPoints().GetData()), blocks, side_sets)


@pytest.mark.parametrize(
    ("kind", "shape", "sides"), [("HEX20", 0, 6), ("HEX27", 0, 6), ("WEDGE15", 1, 5), ("TETRA10", 2, 4)]
)
def test_the_pipe_gives_one_answer_in_every_format(on_backend, kind, shape, sides):
    kiln = on_backend
    geometry = f"{GEOMETRY}\nMesh.SecondOrderIncomplete = {int(kind in ('HEX20', 'WEDGE15'))};\n"
    geometry += "Mesh.SaveGroupsOfNodes = 1;\n"

    def saved(format):
        options = ("-3", "-order", "2", "-setnumber", "shape", str(shape), "-format", format)
        return gmsh(kiln, geometry, *options, name=f"pipe.{format}")

    def run(mesh, ranks=1):
        report = "{total: {integral: T}, steel: {integral: T, over: steel}, skin: {integral: T, over: outer_wall}}"
        settings = {"mesh.file": mesh, "degree": 2, "report": report, "solver.tolerance": 1e-12}
        outcome = kiln.run(DECK, set=settings, ranks=ranks if kiln.backend == "cpu" else 1)
        assert "warning" not in outcome.stderr
        return {**outcome.report, "dofs": outcome.summary["dofs"]}

    expected = run(saved("msh41"))
    assert expected["total"] == pytest.approx(186.52346, abs=0.05)  # For true circles.
    for mesh, ranks in (saved("msh40"), 1), (saved("inp"), 3), (exodus_from_vtk(saved("vtk"), kind, sides), 2):
        assert run(mesh, ranks) == pytest.approx(expected, rel=1e-9), mesh


KINDS = [(shape, order, 0) for shape in SHAPES for order in (1, 2) if (shape, order) != ("prisms", 2)]
KINDS += [(shape, 2, 1) for shape in ("quadrilaterals", "hexahedra", "prisms")]


@pytest.mark.parametrize(("shape", "order", "incomplete"), KINDS)
def test_nodes_of_every_kind_of_element_are_in_abaquss_order(kiln, shape, order, incomplete):
    """One node in the wrong place would bend a straight element, or leave a marked edge on none."""
    geometry, measure, ratio = SHAPES[shape]
    geometry += f" Mesh.SecondOrderIncomplete = {incomplete};\n"
    mesh = gmsh(kiln, geometry, "-3", "-order", str(order), name="shape.inp")
    found = info(kiln, mesh)
    assert found["Elements"].endswith(f"order {order}")
    assert float(found.get("Volume", found.get("Area"))) == pytest.approx(measure, abs=1e-9)
    assert first_number(found["Worst Jacobian"]) == pytest.approx(ratio, rel=1e-3)
    assert "warning" not in kiln("info", mesh).stderr
