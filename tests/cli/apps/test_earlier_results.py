"""A deck's `inputs`. Finding points in every shape of cell is in tests/io/transfer_test.cpp."""

import shutil
from pathlib import Path

import h5py
import pytest
from decks import answer_of, heat

EXACT = "1 + x^2 + x * y"

# Its solution is the earlier one, E, which needs div(E grad E) = E_x² + E_y² + 2 E.
AGAIN = f"""app: heat
mesh: {{box: {{elements: [2, 5], lower: [0.1, 0]}}}}
degree: 2
inputs: {{E: {{file: first/solution.vtkhdf, field: T}}}}
materials: {{all: {{conductivity: E, source: -(E_x^2 + E_y^2 + 2 * E)}}}}
boundaries: {{xmin: {{temperature: E}}, ymin: {{temperature: E}}, ymax: {{temperature: E}}, xmax: {{flux: E * E_x}}}}
initial: E
time: {{end: 0.2, step: 0.1}}
solver: {{preconditioner: jacobi, tolerance: 1e-13}}
reproducible: true
report:
  error: {{l2_norm: T - ({EXACT})}}
  probed: {{probe: E + 10 * E_y, at: [0.3, 0.7]}}
"""


def first(kiln, pieces=1):
    kiln.run(heat({"box": {"elements": [3, 2]}}, 2, EXACT, -2), set={"output.pieces": pieces}, output="first")


def test_a_steady_state_starts_a_transient_on_another_mesh(on_backend):
    first(on_backend)
    run = on_backend.run(AGAIN)
    assert len(run.history) == 3 and all(float(row["error"]) < 1e-11 for row in run.history)
    assert run.report["probed"] == pytest.approx(1 + 0.09 + 0.21 + 3, rel=1e-11)
    first(on_backend, pieces=4)
    assert answer_of(on_backend.run(AGAIN, ranks=3, output="three")) == answer_of(run)


def test_mistakes_are_refused_on_every_rank(kiln):
    first(kiln)
    with h5py.File(shutil.copy(kiln.folder / "first/solution.vtkhdf", kiln.folder / "damaged.vtkhdf"), "r+") as file:
        file["VTKHDF/Connectivity"][-1] = 10**6
    checkpoint = Path(__file__).parents[1] / "data/format-1/checkpoint_000015.h5"
    for key, value, ranks, phrases in [
        ("mesh.box.upper", "[1, 1.2]", 3, ["inputs.E: the point (", "lies outside the mesh of", "(0, 0) to (1, 1)"]),
        ("inputs.E.file", "damaged.vtkhdf", 2, ["inputs.E", "is damaged"]),
        ("inputs.E.file", "none.vtkhdf", 1, ["inputs.E", "No such file"]),
        ("inputs.E.file", checkpoint, 1, ["not a result file"]),
        ("inputs.E.field", "null", 1, ["no field 'E'", "T"]),
        ("mesh.box", "{elements: [2]}", 1, ["is in 2D, but this mesh is in 1D"]),
        ("parameters.E", "1", 1, ["'E' already has a meaning"]),
    ]:
        message = kiln.run(AGAIN, set={key: value}, ranks=ranks, status=2).stderr
        assert all(phrase in message for phrase in phrases), message
        assert not (kiln.folder / "out/history.csv").exists()
