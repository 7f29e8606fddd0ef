"""The bake-off operators against libCEED, whose energies on small meshes are in data/bakeoff_energies.csv."""

import csv
import json

import pytest
from harness import INPUTS, ROOT

with (ROOT / "tests/cli/data/bakeoff_energies.csv").open() as table:
    CASES = list(csv.DictReader(table))
BUMP = "0.05 * sin(2*pi*x) * sin(2*pi*y) * sin(2*pi*z)"


def deck_of(case, geometry):
    box = {"elements": [int(case["n"])] * 3}
    if case["mesh"] == "kershaw":
        mesh = {"box": box | {"kershaw": 0.3}}
    else:
        mesh = {"box": box, "map": [f"x + {BUMP}", f"y - {BUMP}", f"z + 0.5 * {BUMP}"]}
    deck = {"problem": f"bp{case['bp']}", "mesh": mesh, "degree": int(case["degree"]), "geometry": geometry}
    return json.dumps({"app": "bakeoff"} | deck)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['mesh']}-bp{case['bp']}-{case['degree']}")
def test_energy_is_libceeds(on_backend, case):
    # Degree 2 covers both ways of applying; the others take them in turn.
    for geometry in {"1": ["recomputed"], "2": ["stored", "recomputed"], "3": ["stored"]}[case["degree"]]:
        result = on_backend.run(deck_of(case, geometry))
        assert result.summary["dofs"] == int(case["dofs"])
        assert result.report["energy"] == pytest.approx(float(case["energy"]), rel=1e-12, abs=0)


@pytest.mark.parametrize("ranks", [2, 3])
def test_any_number_of_ranks_gives_the_energy(on_backend, ranks):
    result = on_backend.run(INPUTS / "bp3.yaml", ranks=ranks)
    assert result.report["energy"] == pytest.approx(5.68564846547364, rel=1e-12, abs=0)
    assert result.summary["linear_iterations"] == 100


def test_no_iterations_give_no_rate(kiln):
    result = kiln.run(INPUTS / "bp3.yaml", set={"mesh.box": "{elements: [1, 1, 1]}", "degree": 1, "report": "null"})
    assert result.summary["linear_iterations"] == 0 and result.report["cg_gdofs_per_s"] == 0
