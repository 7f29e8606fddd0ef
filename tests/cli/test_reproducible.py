"""`reproducible: true` gives the same bits on any number of ranks, and from run to run."""

import pytest
from decks import WAVE, answer_of

HEAT = """
app: heat
mesh: {box: {elements: [6, 2, 2], kershaw: 0.5}}
degree: 4
materials: {all: {conductivity: 1 + T^2, source: 10 * exp(y) * cos(2 * x)}}
boundaries: {xmin: {temperature: z}, ymax: {flux: 1 - T}}
solver: {preconditioner: multigrid}
reproducible: true
report: {mean: {integral: T}, inside: {probe: T_x, at: [0.5, 0.5, 0.5]}, loss: {integral: T, over: ymax}}
"""

ELASTICITY = """
app: elasticity
mesh: {box: {elements: [18, 8], upper: [2, 1], kershaw: 0.7}}
degree: 2
materials: {all: {model: neo_hookean, young: 1, poisson: 0.3, plane: strain}}
boundaries: {xmin: {ux: 0, uy: 0}, xmax: {traction: [0.05, 0.01]}}
solver: {preconditioner: multigrid}
reproducible: true
report: {stress: {max: von_mises}}
"""

DECKS = {
    "heat": HEAT,
    "transient": HEAT + "time: {end: 0.3, step: 0.1}",
    "elasticity": ELASTICITY,
    "wave": WAVE,
}


@pytest.mark.parametrize("name", DECKS)
def test_one_hash(on_backend, name):
    first, *others = [1, 2, 3, 5] if on_backend.backend == "cpu" else [1, 2] * 5
    answer = answer_of(on_backend.run(DECKS[name], ranks=first))
    for ranks in others:
        assert answer_of(on_backend.run(DECKS[name], ranks=ranks)) == answer, f"on {ranks} ranks"


def test_resumed_multigrid_run_keeps_its_bits(on_backend):
    deck = DECKS["transient"]
    on_backend.run(deck, "--wall-time", 1e-6, ranks=2, status=3)
    assert answer_of(on_backend.run(deck, "--restart")) == answer_of(on_backend.run(deck, output="whole"))
