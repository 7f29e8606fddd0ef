"""Small decks that several test files share, and so their kernels."""

import hashlib
from pathlib import Path

import h5py
import yaml

HEAT = """
app: heat
mesh: {box: {elements: [3, 2]}}
degree: 2
materials: {all: {conductivity: 1, source: 2 * pi^2 * sin(pi * x) * sin(pi * y)}}
boundaries: {all: {temperature: 0}}
solver: {preconditioner: jacobi, tolerance: 1e-12}
report:
  error: {l2_norm: T - sin(pi * x) * sin(pi * y)}
"""

COOLING = HEAT + "time: {end: 0.2, step: 0.01}\n"

WAVE = """
app: wave
mesh: {box: {elements: [3, 2]}}
degree: 2
materials: {all: {speed: 1}}
boundaries: {xmax: {absorbing: true}, ymin: {u: 0.1 * sin(5 * t)}}
initial: {u: y * cos(pi * x)}
time: {end: 0.2, step: 0.01}
reproducible: true
report:
  size: {l2_norm: u}
"""


def hash_of(result: Path) -> str:
    """Of a result file's mesh and fields."""
    digest = hashlib.sha256()
    with h5py.File(result) as file:
        for table in [file["VTKHDF/Points"], file["VTKHDF/Connectivity"], *file["VTKHDF/PointData"].values()]:
            digest.update(table[:].tobytes())
    return digest.hexdigest()


def answer_of(outcome) -> tuple:
    """All that `reproducible: true` promises to keep."""
    summary = outcome.summary
    counts = [summary[key] for key in ("steps", "linear_iterations", "newton_iterations")]
    return hash_of(outcome.output / summary["result"]), summary["report"], counts, outcome.history


def heat(mesh, degree, exact, source, **more):
    """Its solution is `exact`, whose Laplacian is -`source`."""
    deck = {
        "app": "heat",
        "mesh": mesh,
        "degree": degree,
        "materials": {"all": {"conductivity": 1, "source": source}},
        "boundaries": {"all": {"temperature": exact}},
        "solver": {"preconditioner": "jacobi", "tolerance": 1e-13},
        "report": {"error": {"l2_norm": f"T - ({exact})"}},
    }
    return yaml.safe_dump(deck | more)
