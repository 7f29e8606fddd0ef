"""`reproducible: true` gives the same bits on any number of ranks, and from run to run."""

import shutil

import h5py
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

# In both, the Jacobian drifts far enough for new preconditioners, but not in every step.
DRIFTING = """
app: heat
mesh: {box: {elements: [18, 14], kershaw: 0.7}}
degree: 3
boundaries: {xmin: {temperature: 0}}
time: {end: 0.8, step: 0.1}
reproducible: true
"""

NONLINEAR_DRIFT = """
materials: {all: {conductivity: 1 + T^2, capacity: 1 + T, source: 6}}
solver: {preconditioner: multigrid, smoother: schwarz, tolerance: 1e-6}
"""

LINEAR_DRIFT = """
materials: {all: {conductivity: exp(2 * t * (1 + x)), source: 1}}
solver: {preconditioner: multigrid, tolerance: 1e-6}
"""

DECKS = {
    "heat": HEAT,
    "transient": HEAT + "time: {end: 0.3, step: 0.1}",
    "elasticity": ELASTICITY,
    "wave": WAVE,
}


@pytest.mark.parametrize("name", DECKS)
def test_one_hash(on_backend, name):
    first, *others = [1, 2, 3, 5] if on_backend.backend == "cpu" else [1, 2, 3] * 3
    answer = answer_of(on_backend.run(DECKS[name], ranks=first))
    for ranks in others:
        assert answer_of(on_backend.run(DECKS[name], ranks=ranks)) == answer, f"on {ranks} ranks"


def test_resumed_multigrid_run_keeps_its_bits(on_backend):
    deck = DECKS["transient"]
    on_backend.run(deck, "--wall-time", 1e-6, ranks=2, status=3)
    assert answer_of(on_backend.run(deck, "--restart")) == answer_of(on_backend.run(deck, output="whole"))


@pytest.mark.parametrize("physics", [NONLINEAR_DRIFT, LINEAR_DRIFT], ids=["nonlinear", "linear"])
def test_stop_after_every_step_keeps_the_preconditioner(kiln, physics):
    deck, set_up_times = DRIFTING + physics, []
    for step in range(1, 8):
        folder = kiln.run(deck, "--restart", "--wall-time", 1e-6, ranks=1 + step % 3, status=3).output
        with h5py.File(folder / f"checkpoint_{step:06}.h5") as file:
            set_up_times.append(file["Tables/preconditioner/values"][0, 0])
    assert 1 < len(set(set_up_times)) < len(set_up_times)
    whole = answer_of(kiln.run(deck, output="whole"))
    assert answer_of(kiln.run(deck, "--restart")) == whole

    # A checkpoint that does not say where the preconditioner was set up still resumes, with other round-off.
    with h5py.File(shutil.copy(folder / "checkpoint_000007.h5", kiln.folder), "r+") as file:
        del file["Tables/preconditioner"]
    assert answer_of(kiln.run(deck, "--restart", "checkpoint_000007.h5", output="afresh")) != whole
    kiln("diff", "afresh/solution.vtkhdf", "whole/solution.vtkhdf", "--rtol", 1e-5)


def test_restart_may_change_the_mode_and_the_physics(kiln):
    for first, second, mode in [
        (LINEAR_DRIFT, NONLINEAR_DRIFT, "true"),
        (NONLINEAR_DRIFT, LINEAR_DRIFT, "true"),
        (NONLINEAR_DRIFT, NONLINEAR_DRIFT, "false"),
    ]:
        kiln.run(DRIFTING + first, "--overwrite", "--wall-time", 1e-6, status=3)
        resumed = kiln.run(DRIFTING + second, "--restart", set={"reproducible": mode, "time.end": 0.2})
        assert "at step 1" in resumed.stderr and resumed.summary["converged"]
