"""VTK's own reader is the judge of result files."""

import subprocess
import sys

import h5py
import numpy as np
import pytest
import yaml
from decks import hash_of
from harness import ROOT
from matplotlib.image import imread

hdf = pytest.importorskip("vtkmodules.vtkIOHDF")
core = pytest.importorskip("vtkmodules.vtkCommonCore")

# Cubic, so that the elements hold these maps exactly.
MAPS = {
    1: ["x + 0.3 * x**3"],
    2: ["x + 0.2 * y**3", "y + 0.3 * x**2 * y"],
    3: ["x + 0.2 * y**3 * z", "y + 0.3 * x**2 * z**3", "z + 0.1 * x**3 - 0.2 * y**2 * z"],
}


STRIPS = ROOT / "tests/cli/data/format-1/two-strips.yaml"


def grid_of(outcome):
    reader = hdf.vtkHDFReader()
    reader.SetFileName(str(outcome.output / "solution.vtkhdf"))
    reader.Update()
    return reader.GetOutputDataObject(0)


def curved(kiln, dimension, places):
    """Solves on two curved cubic elements, and probes at the images of these places in the unit box."""
    points = [[eval(text, dict(zip("xyz", place, strict=False))) for text in MAPS[dimension]] for place in places]
    deck = {
        "app": "heat",
        "mesh": {"box": {"elements": [2, 1, 1][:dimension]}, "map": [m.replace("**", "^") for m in MAPS[dimension]]},
        "degree": 3,
        "materials": {"all": {"conductivity": 1, "source": 5}},
        "boundaries": {"xmin": {"temperature": "1 + sin(3 * y) * cos(2 * z)"}},
        "solver": {"preconditioner": "jacobi"},
        "report": {f"p{i}": {"probe": "T", "at": point} for i, point in enumerate(points)},
    }
    return kiln.run(yaml.safe_dump(deck), ranks=3), points


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_inside_a_curved_cell_is_the_polynomial(kiln, dimension):
    places = np.random.default_rng(1).uniform(0.05, 0.95, (6, dimension)).tolist()
    outcome, points = curved(kiln, dimension, places)
    grid = grid_of(outcome)
    assert (grid.GetNumberOfCells(), grid.GetNumberOfPoints()) == (2, 7 * 4 ** (dimension - 1))
    temperature = grid.GetPointData().GetArray("T")

    for i, place in enumerate(places):
        cell = grid.GetCell(int(2 * place[0]))
        position, weights = [0.0] * 3, [0.0] * cell.GetNumberOfPoints()
        cell.EvaluateLocation(core.reference(0), [2 * place[0] % 1, *place[1:], 0, 0][:3], position, weights)
        value = sum(weight * temperature.GetValue(cell.GetPointId(n)) for n, weight in enumerate(weights))
        assert position[:dimension] == pytest.approx(points[i], abs=1e-13)
        assert value == pytest.approx(outcome.report[f"p{i}"], abs=1e-11)

    with h5py.File(outcome.output / "solution.vtkhdf") as file:
        about = file["Kiln"].attrs
        assert yaml.safe_load(about["deck"])["degree"] == 3 and about["version"].decode() == outcome.summary["version"]

    picture = kiln.folder / "picture.png"
    subprocess.run([sys.executable, ROOT / "scripts/draw.py", outcome.output / "solution.vtkhdf", picture], check=True)
    coloured = np.ptp(imread(picture)[..., :3], axis=2) > 0.2
    assert coloured.mean() > (0.002 if dimension == 1 else 0.2)


def test_each_material_keeps_its_own_stress(on_backend):
    settings = {"mesh.refine": 1, "reproducible": "true"}
    alone = on_backend.run(STRIPS, set=settings)
    shared = on_backend.run(STRIPS, set=settings, ranks=3, output="three")
    assert hash_of(alone.output / "solution.vtkhdf") == hash_of(shared.output / "solution.vtkhdf")
    with h5py.File(shared.output / "solution.vtkhdf") as file:
        assert dict(file["Kiln/Regions"].attrs) == {"1": b"steel", "2": b"resin"}

    # With a strain of 0.91 along the strips and no stress across them, the stresses are E, 0 and 0.3 E.
    grid = grid_of(shared)
    assert (grid.GetNumberOfCells(), grid.GetNumberOfPoints()) == (8, 2 * 7 * 7)
    for c in range(8):
        cell, region = grid.GetCell(c), grid.GetCellData().GetArray("region").GetValue(c)
        assert region == (1 if cell.GetBounds()[2] < 0.9 else 2)
        found = [grid.GetPointData().GetArray("von_mises").GetValue(cell.GetPointId(n)) for n in range(16)]
        assert found == pytest.approx([{1: 200, 2: 2}[region] * 0.79**0.5] * 16)


def cells_of(grid):
    """Each cell's places and stresses."""
    stress = grid.GetPointData().GetArray("von_mises")
    cells = []
    for c in range(grid.GetNumberOfCells()):
        ids = map(grid.GetCell(c).GetPointId, range(16))
        cells.append([(*grid.GetPoint(point), stress.GetValue(point)) for point in ids])
    return cells


def test_each_rank_of_a_viewer_reads_its_own_pieces(kiln):
    settings = {"mesh.refine": 1, "reproducible": "true"}
    whole = kiln.run(STRIPS, set=settings)
    one, three = (
        kiln.run(STRIPS, set={**settings, "output.pieces": 3}, ranks=ranks, output=f"on{ranks}").output
        / "solution.vtkhdf"
        for ranks in (1, 3)
    )
    assert hash_of(one) == hash_of(three)

    cells, counts = [], []
    for piece in range(3):
        reader = hdf.vtkHDFReader()
        reader.SetFileName(str(three))
        reader.UpdatePiece(piece, 3, 0)
        grid = reader.GetOutputDataObject(0)
        cells += cells_of(grid)
        counts.append((grid.GetNumberOfCells(), grid.GetNumberOfPoints()))
    assert cells == cells_of(grid_of(whole))
    # Three cells in an L, then one of steel and two of resin side by side, then two side by side.
    assert counts == [(3, 40), (3, 16 + 28), (2, 28)]

    assert "identical" in kiln("diff", three, whole.output / "solution.vtkhdf", "--rtol", 0, ranks=2).stdout
    stiffer = kiln.run(STRIPS, set={**settings, "materials.resin.young": 2.1, "output.pieces": 99}, output="stiffer")
    assert "DIFFERS  von_mises" in kiln("diff", three, stiffer.output / "solution.vtkhdf", status=1).stdout


def test_a_result_that_was_averaged_across_materials_compares_where_it_was_right(kiln):
    stored = STRIPS.with_suffix(".vtkhdf")
    tested = kiln.run(STRIPS, command="test", set={"compare": f"{{file: {stored.name}, rtol: 1e-7}}"}, ranks=2)
    assert "1 passed" in tested.stdout and "24 points are left out" in tested.stdout
    new = tested.output / "two-strips/solution.vtkhdf"
    stiffer = kiln.run(STRIPS, set={"materials.resin.young": 2.1}, output="stiffer").output / "solution.vtkhdf"
    for files in ((stored, stiffer), (stiffer, stored)):
        lines = kiln("diff", *files, "--rtol", 1e-7, status=1).stdout
        assert "ok       displacement" in lines and "DIFFERS  von_mises: largest difference 0.0889" in lines
    assert "left out" not in kiln("diff", new, stiffer, status=1).stdout
